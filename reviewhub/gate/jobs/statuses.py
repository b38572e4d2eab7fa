"""Posting our status, ending a pause, and re-evaluating a repository's open pulls."""

import time

from django.db import connection

from reviewhub.core.actions.outbox import NotYet
from reviewhub.core.domain.forge_facts import ForgeKind, PullState
from reviewhub.forges.adapters.base import CannotPostYet
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.gate.actions import gate, overrides, statuses
from reviewhub.gate.queries.gate import expected_status
from reviewhub.models import PendingJob, Repository

BATCH_SECONDS = 0.5
MIN_BATCH_SIZE, MAX_BATCH_SIZE = 20, 250
# SQLite's lock is not fair. A waiting writer retries this often, and would starve without a pause
# between batches.
SQLITE_POLL_SECONDS = 0.1


def end_pause(job: PendingJob) -> None:
    if seconds_left := overrides.expire_pause():
        raise NotYet(seconds_left)


def post_status(job: PendingJob, repository: Repository) -> None:
    """Posts the commit's status, unless the forge already shows it.

    The job's lease keeps two posts for one commit from racing.
    """
    commit = repository.commits.get(pk=int(job.key))
    if not repository.is_enforced or expected_status(commit) is None:
        return
    kind = ForgeKind(repository.connection.kind)
    with forge_of(repository.connection, to_post=True) as forge:
        shown = commit.shown_status
        if not commit.status_is_known:
            shown = forge.gate_status(repository.ref, commit.sha)
            if not statuses.record_shown(commit=commit, status=shown, job=job):
                return
        # Asked again, since the verdict may have moved while the status was read back.
        expected = expected_status(commit)
        if expected is None or kind.shows(shown, expected):
            return
        if not statuses.begin_post(commit=commit, job=job):
            return
        # That write may have queued behind the very one that changes the verdict.
        if expected_status(commit) != expected:
            raise NotYet(0)
        try:
            forge.post_gate_status(repository.ref, commit.sha, expected)
        except CannotPostYet as obstacle:
            # Not a failure: the read that finds a pipeline enqueues the post again.
            statuses.record_obstacle(commit=commit, obstacle=str(obstacle))
            statuses.record_shown(commit=commit, status=None, job=job)
            return
    if commit.status_obstacle:
        statuses.record_obstacle(commit=commit, obstacle="")
    statuses.record_shown(commit=commit, status=kind.as_shown(expected), job=job)


def reevaluate_repository(job: PendingJob, repository: Repository) -> None:
    """Works in batches sized by the last one's speed, so that no writer waits long for the lock."""
    still_open = repository.pulls.filter(state=PullState.OPEN).order_by("pk")
    left, size = list(still_open.values_list("pk", flat=True)), MIN_BATCH_SIZE
    while left:
        batch, left, began = left[:size], left[size:], time.monotonic()
        gate.reevaluate_each(repository_id=repository.pk, pull_ids=batch)
        took = max(time.monotonic() - began, 0.001)
        size = min(max(int(size * BATCH_SECONDS / took), MIN_BATCH_SIZE), MAX_BATCH_SIZE)
        if left and connection.vendor == "sqlite":
            time.sleep(min(took, SQLITE_POLL_SECONDS))
