"""Giving revisions the cut-offs that they keep. The caller holds the repository's lock."""

from collections.abc import Sequence

from reviewhub.core.actions import enqueue
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.models import Repository, Revision, ScoreWindow
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.scale import basis_of
from reviewhub.policy.domain.shares import CutOffs
from reviewhub.policy.queries.cut_offs import recent


def assign(revisions: Sequence[Revision], repository: Repository, policy: Policy) -> None:
    """A revision gets today's if it has none, or if the policy has made its own meaningless."""
    basis = basis_of(policy.for_repository(repository.full_name))
    if new := [each for each in revisions if each.cut_offs_basis != basis]:
        cut_offs = current(repository, policy)
        values = {
            "cut_offs_basis": basis,
            "tier_starts": list(cut_offs.starts),
            "score_deciles": list(cut_offs.deciles),
        }
        Revision.objects.filter(pk__in=[each.pk for each in new]).update(**values)
        for revision in new:
            vars(revision).update(values)


def current(repository: Repository, policy: Policy) -> CutOffs:
    found = recent([repository], policy)[repository.pk]
    if not found.is_stored:
        values = {"scale": found.scale, "scores": found.scores}
        ScoreWindow.objects.update_or_create(repository=repository, defaults=values)
    return found.cut_offs


def replace_fixed(repository: Repository) -> None:
    """Has the open pulls placed again that came before the repository's past was known."""
    still_open = repository.pulls.filter(state=PullState.OPEN, revision__score_deciles=[])
    if Revision.objects.filter(pk__in=still_open.values("revision")).update(cut_offs_basis=""):
        enqueue.reevaluation(repository)
