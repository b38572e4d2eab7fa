"""Suggesting escapes from reverts, fixes and second checks. A lead confirms each."""

from collections.abc import Callable, Sequence
from datetime import datetime

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks, outbox
from reviewhub.core.domain.changed_lines import ChangedLine
from reviewhub.core.domain.forge_facts import BranchCommit, PullState
from reviewhub.core.domain.line_topics import quote
from reviewhub.core.queries import site
from reviewhub.escapes.domain.clues import is_revert
from reviewhub.escapes.domain.escapes import LONGEST_TITLE, EscapeSource, EscapeState
from reviewhub.escapes.domain.tracing import TRACED_FOR, Trace, fixes_a_bug
from reviewhub.escapes.queries import escapes
from reviewhub.models import Escape, Pull, Repository
from reviewhub.reviews.domain.findings import Severity

MAX_READ_OUT_OF_ORDER = 20


def suggest_after_merge(pull: Pull) -> None:
    for suspect, source in escapes.named_by(pull).items():
        _suggest_from_pull(suspect, source, later=pull)
    _enqueue_trace(pull)
    # After an outage, a revert or fix can be read before the merge that it undoes.
    since = pull.repository.pulls.filter(state=PullState.MERGED, ended_at__gte=pull.ended_at)
    others = since.exclude(pk=pull.pk).select_related("revision").order_by("ended_at")
    for later in others[:MAX_READ_OUT_OF_ORDER]:
        if its_source := escapes.named_by(later).get(pull):
            _suggest_from_pull(pull, its_source, later=later)
        _enqueue_trace(later)


@transaction.atomic
def suggest_traced(*, fix: Pull, trace: Trace) -> None:
    """Where the fix itself names a pull, its word stands, and the lines only illustrate it."""
    suspect = locks.repository(fix.repository_id).pulls.get(number=trace.suspect.key)
    # Quoting masks secrets: the fix may have been to take one out.
    quotes = (quote(line.path, ChangedLine(False, 0, line.text)) for line in trace.lines)
    lines = [{"path": each.path, "text": each.text} for each in quotes]
    named = Escape.objects.filter(named_by=fix)
    if named.exists():
        named.filter(pull=suspect).update(lines=lines)
    # The same fix may be merged into several branches.
    elif all(each.lines != lines for each in suspect.escapes.all()):
        source = EscapeSource.REVERT if is_revert(fix.title) else EscapeSource.FIX
        _suggest_from_pull(suspect, source, later=fix, lines=lines)


def suggest_from_second_check(pull: Pull, title: str, severity: Severity) -> Escape:
    """The caller holds the lock. A bug that is already recorded is not suggested again."""
    if known := next((each for each in pull.escapes.all() if each.goes_by(title)), None):
        return known
    audit.record("escape.suggested", f"A second check suggests an escape: {title}", pull=pull)
    return pull.escapes.create(
        title=title,
        first_title=title,
        found_on=max(escapes.today(), escapes.merge_day(pull)),
        severity=severity,
        state=EscapeState.SUGGESTED,
        source=EscapeSource.SECOND_CHECK,
    )


def enqueue_push_read(repository: Repository) -> None:
    """Only while there is a recent merge that a push could revert."""
    recent = repository.pulls.filter(state=PullState.MERGED, ended_at__gte=clock.now() - TRACED_FOR)
    if recent.exists():
        outbox.enqueue_unless_pending(
            outbox.Job.READ_PUSHES, repository.pk, repository_id=repository.pk
        )


@transaction.atomic
def record_pushes(
    *,
    repository: Repository,
    head: str,
    commits: Sequence[BranchCommit],
    link_to: Callable[[str], str],
) -> None:
    """A commit may be given again, and may have come with a pull."""
    repository = locks.repository(repository.pk)
    for commit in reversed(commits):
        for pull in escapes.reverted_by_commit(repository, commit):
            escape = Escape(
                pull=pull,
                source=EscapeSource.REVERT,
                named_by_commit=commit.sha,
                link=link_to(commit.sha),
            )
            _suggest(escape, found_at=commit.committed_at or clock.now())
    repository.pushes_read_to = head
    repository.save(update_fields=["pushes_read_to"])


def _enqueue_trace(pull: Pull) -> None:
    if fixes_a_bug(pull.title):
        outbox.enqueue(outbox.Job.TRACE_FIX, pull.pk, repository_id=pull.repository_id)


def _suggest_from_pull(
    pull: Pull, source: EscapeSource, *, later: Pull, lines: Sequence[dict[str, str]] = ()
) -> None:
    escape = Escape(pull=pull, source=source, named_by=later, link=later.web_url, lines=list(lines))
    _suggest(escape, found_at=later.opened_at)


def _suggest(escape: Escape, *, found_at: datetime) -> None:
    pull, later = escape.pull, escape.named_by
    is_fix = later and escape.source == EscapeSource.FIX
    title = later.title if later and is_fix else f"Reverted: {pull.title}"
    escape.title = escape.first_title = " ".join(title.split())[:LONGEST_TITLE]
    if any(_is_same(each, escape) for each in pull.escapes.all()):
        return
    found_on = min(found_at.astimezone(site.time_zone()).date(), escapes.today())
    escape.found_on = max(found_on, escapes.merge_day(pull))
    escape.severity, escape.state = Severity.BUG, EscapeState.SUGGESTED
    escape.save()
    name = f"#{later.number}" if later else escape.named_by_commit[:8]
    summary = f"The {escape.source} {name} suggests an escape: {escape.title}"
    audit.record("escape.suggested", summary, pull=pull)


def _is_same(known: Escape, new: Escape) -> bool:
    has_same_cause = new.named_by_id is not None and known.named_by_id == new.named_by_id
    return has_same_cause or known.goes_by(new.title) or known.link == new.link != ""
