"""Saving a repository's gate settings, including what is posted to its forge."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q

from reviewhub.core.actions import audit, enqueue, locks
from reviewhub.core.actions.errors import cleaned
from reviewhub.core.actions.locks import connected_repository
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.gate.actions import comments, gate, statuses
from reviewhub.gate.domain.gate import Verdict
from reviewhub.gate.queries.batch import PullBatch
from reviewhub.models import Finding, Mode, Pull, Repository, User
from reviewhub.reviews.domain.findings import FindingState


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
        enqueue.status(pull.current.commit, locked)
    statuses.enqueue_merge_groups(still_open)
    comments.enqueue_comments(PullBatch(pulls))


def repost_pull(pull: Pull) -> None:
    """After a name in its verdict or its findings has been rewritten."""
    statuses.mark_status_unknown(commit=pull.current.commit)
    enqueue.status(pull.current.commit, pull.repository)
    comments.enqueue_comment(pull)


@transaction.atomic
def change_gate(
    *,
    repository: Repository,
    mode: Mode,
    checks_every_pull: bool,
    suite_names: Iterable[str],
    actor: User,
) -> None:
    repository = connected_repository(repository)
    typed = (cleaned(name, name="A status name", limit=255) for name in suite_names)
    names = list(dict.fromkeys(filter(None, typed)))
    is_new_mode = mode != repository.mode
    is_new_reach = checks_every_pull != repository.checks_every_pull
    is_new_suite = names != repository.suite_names
    repository.mode, repository.checks_every_pull = mode, checks_every_pull
    repository.suite_names = names
    repository.save(update_fields=["mode", "checks_every_pull", "suite_names"])

    changes = []
    if is_new_mode:
        changes.append(f"{mode} mode")
        if repository.is_enforced:
            _enqueue_every_status(repository, reevaluate_first=is_new_reach)
    if is_new_reach:
        changes.append("checks every pull" if checks_every_pull else "checks agent work only")
    if is_new_suite:
        changes.append(f"the suite is {', '.join(names) or 'found automatically'}")
        enqueue.everything(repository=repository)
    if changes:
        summary = f"changed {repository.full_name}: {'; '.join(changes)}"
        audit.record("repository.changed", summary, actor=actor, repository=repository)
        enqueue.reevaluation(repository)


def _enqueue_every_status(repository: Repository, *, reevaluate_first: bool) -> None:
    for pull in repository.pulls.filter(state=PullState.OPEN).select_related("revision__commit"):
        # Statuses go out ahead of other work, so an outdated success would open the gate.
        if reevaluate_first:
            gate.refresh(pull)
        # Anyone may have written to the status while we only observed.
        statuses.mark_status_unknown(commit=pull.current.commit)
        enqueue.status(pull.current.commit, repository)
