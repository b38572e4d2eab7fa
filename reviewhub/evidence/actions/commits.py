"""Recording what the forge says of a commit."""

from dataclasses import asdict
from datetime import datetime, timedelta

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import enqueue, hooks, locks, outbox
from reviewhub.core.domain.forge_facts import CommitReport, ForgeKind, Run, RunState, Suite
from reviewhub.environments.actions import announcements
from reviewhub.evidence.domain.suites import whole_suite
from reviewhub.gate.actions import gate, statuses
from reviewhub.gate.queries.gate import expected_status, is_gated
from reviewhub.models import Commit, PendingJob, Pull, Repository

FOLLOWED_FOR = timedelta(weeks=1)


@transaction.atomic
def record_report(
    *, commit: Commit, report: CommitReport, read_at: datetime, job: PendingJob | None = None
) -> None:
    """`commit` is as it stood at `read_at`, when the read began."""
    repository = locks.repository(commit.repository_id)
    outbox.require_lease(job)
    status_changed_at = commit.status_changed_at
    commit = Commit.objects.get(pk=commit.pk)
    has_posted_meanwhile = commit.status_changed_at != status_changed_at
    commit.read_at = read_at
    runs_before, commit.runs = commit.runs, [asdict(run) for run in report.runs]
    suite_before, commit.suite = commit.suite, _suite(commit, repository)
    commit.status_obstacle = report.obstacle
    commit.save(update_fields=["read_at", "runs", "suite", "status_obstacle"])
    for pull in repository.pulls.filter(head_sha=commit.sha).exclude(suite=commit.suite):
        pull.suite = commit.suite
        gate.refresh(pull)
    if commit.suite != suite_before:
        _note_new_suite(commit)
    if commit.runs != runs_before:
        announcements.note_runs(repository, commit)
    if repository.is_enforced and not has_posted_meanwhile and is_gated(commit):
        _correct_status(commit, repository, report)


def note_tests(commit: Commit, repository: Repository, uploaded: Suite) -> None:
    """The caller holds the lock, and re-evaluates the commit's pulls."""
    if uploaded != commit.uploaded_suite:
        commit.uploaded_suite = uploaded
        commit.suite = _suite(commit, repository)
        commit.save(update_fields=["uploaded_suite", "suite"])
        _note_new_suite(commit)


def follow(commit: Commit) -> None:
    """Keeps polling the commit after a push or a close: its suite decides what is a catch."""
    Commit.objects.filter(pk=commit.pk).update(followed_until=clock.now() + FOLLOWED_FOR)


def _note_new_suite(commit: Commit) -> None:
    """The suite decides what was a catch, even after a push or a close."""
    checked = commit.revisions.filter(human_checks__isnull=False).values("pull")
    hooks.pulls_changed(list(Pull.objects.filter(pk__in=checked)))


def _suite(commit: Commit, repository: Repository) -> Suite:
    runs = (Run(**{**run, "state": RunState(run["state"])}) for run in commit.runs)
    return whole_suite(runs, uploaded=Suite(commit.uploaded_suite), named=repository.suite_names)


def _correct_status(commit: Commit, repository: Repository, report: CommitReport) -> None:
    """Catches a status that someone else wrote, or a write of ours that landed late."""
    kind, expected = ForgeKind(repository.connection.kind), expected_status(commit)
    if report.gate != commit.shown_status:
        statuses.mark_status_unknown(commit=commit)
        enqueue.status(commit, repository)
    elif expected and report.takes_status and not kind.shows(report.gate, expected):
        enqueue.status(commit, repository)
