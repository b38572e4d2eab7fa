"""How much of a finding its forge is told."""

from django.db import transaction
from django.db.models import Q

from reviewhub.actions import audit, comments, locks, merge_groups, statuses
from reviewhub.domain.findings import FindingState
from reviewhub.domain.forge_facts import PullState
from reviewhub.domain.gate import Verdict
from reviewhub.models import Finding, Repository, User
from reviewhub.queries.pull_batch import PullBatch


@transaction.atomic
def choose_posted_findings(
    *, repository: Repository, always_posts_findings: bool, actor: User
) -> None:
    repository = locks.repository(repository.pk)
    if always_posts_findings == repository.always_posts_findings:
        return
    repository.always_posts_findings = always_posts_findings
    repository.save(update_fields=["always_posts_findings"])
    when = "always" if always_posts_findings else "only while it is private and not restricted"
    summary = f"chose to post findings in full on {repository.full_name} {when}"
    audit.record("repository.changed", summary, actor=actor, repository=repository)
    repost(repository)


def repost(locked: Repository) -> None:
    """Rewrites each status and comment that may quote someone, after its audience has changed."""
    if not locked.is_enforced:
        return
    open_findings = Finding.objects.filter(pull__repository=locked, state=FindingState.OPEN)
    may_quote = (
        Q(verdict__in=(Verdict.BLOCKED, Verdict.WAIVED))
        | Q(verdict_reason__startswith="Contract ")
        | Q(pk__in=open_findings.values("pull"))
    )
    pulls = list(locked.pulls.filter(may_quote).select_related("revision__commit"))
    still_open = [pull for pull in pulls if pull.state == PullState.OPEN]
    for pull in still_open:
        statuses.owe_status(pull.current.commit, locked)
    merge_groups.owe_statuses(still_open)
    comments.owe_comments(PullBatch(pulls))
