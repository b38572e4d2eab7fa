"""Where the tiers start in each repository, by its last merged agent pulls."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.models import PastPull, Pull, Repository, ScoreWindow
from reviewhub.policy.domain.placement import Subject, place
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.scale import scale_of
from reviewhub.policy.domain.shares import MIN_PULLS, RECENT_PULLS, CutOffs, RecentScores
from reviewhub.policy.queries import merged

# Pulls whose files are in memory together.
_PULLS_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class Recent:
    """One repository's last merged agent pulls, under a policy that is narrowed to it."""

    policy: Policy
    scale: str
    # By pull number, as text. Empty while there are too few.
    scores: dict[str, float]
    is_stored: bool

    @property
    def cut_offs(self) -> CutOffs:
        return RecentScores(self.scores.values()).cut_offs(self.policy.tiers)


@dataclass(frozen=True, slots=True, order=True)
class _Merge:
    at: datetime
    number: int
    # The id of a Pull if it was gated, or else of a PastPull.
    key: int
    was_gated: bool


def by_name(repositories: Iterable[Repository], policy: Policy) -> dict[str, CutOffs]:
    repositories = set(repositories)
    found = recent(repositories, policy)
    return {each.full_name: found[each.pk].cut_offs for each in repositories}


def recent(repositories: Iterable[Repository], policy: Policy) -> dict[int, Recent]:
    """By repository id. Pulls that have no stored score on the policy's scale are scored now."""
    narrowed = {each.pk: policy.for_repository(each.full_name) for each in repositories}
    scales = {key: scale_of(each) for key, each in narrowed.items()}
    stored = {
        window.repository_id: window.scores
        for window in ScoreWindow.objects.filter(repository__in=narrowed)
        if window.scale == scales[window.repository_id]
    }
    scores: dict[int, dict[str, float]] = {key: {} for key in narrowed}
    unscored = []
    for key in narrowed:
        for merge in _last_merges(key):
            if (number := str(merge.number)) in stored.get(key, ()):
                scores[key][number] = stored[key][number]
            else:
                unscored.append(merge)
    for start in range(0, len(unscored), _PULLS_AT_ONCE):
        for pull, subject in _subjects(unscored[start : start + _PULLS_AT_ONCE], policy):
            placed = place(subject, narrowed[pull.repository_id])
            scores[pull.repository_id][str(pull.number)] = placed.assessment.score
    return {
        key: Recent(each, scales[key], scores[key], scores[key] == stored.get(key, {}))
        for key, each in narrowed.items()
    }


def _last_merges(repository_id: int) -> list[_Merge]:
    """Empty while there are too few."""
    gated = Pull.objects.filter(
        repository=repository_id, state=PullState.MERGED, revision__is_read=True
    )
    read = PastPull.objects.filter(repository=repository_id, is_agent_work=True)
    sources = (
        (gated.exclude(agent="").filter(scoring_failure="", ended_at__isnull=False), "ended_at"),
        (read.filter(~Exists(gated.filter(number=OuterRef("number")))), "merged_at"),
    )
    merges = []
    for pulls, time in sources:
        rows = pulls.order_by(f"-{time}", "-number").values_list(time, "number", "pk")
        for at, number, key in rows[:RECENT_PULLS]:
            merges.append(_Merge(at, number, key, was_gated=pulls.model is Pull))
    return sorted(merges)[-RECENT_PULLS:] if len(merges) >= MIN_PULLS else []


def _subjects(merges: list[_Merge], policy: Policy) -> Iterator[tuple[Pull | PastPull, Subject]]:
    if keys := [each.key for each in merges if each.was_gated]:
        chosen = Pull.objects.filter(pk__in=keys).select_related("revision")
        pulls = list(chosen.prefetch_related("repository__connection"))
        revisions = [(pull, pull.current) for pull in pulls]
        yield from zip(pulls, merged.as_they_were(revisions, policy.line_patterns), strict=True)
    if keys := [each.key for each in merges if not each.was_gated]:
        yield from merged.only_read(keys, policy.line_patterns)
