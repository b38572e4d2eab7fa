"""Running pending jobs in the foreground, possibly alongside a server that runs them too."""

import time
from collections import Counter
from datetime import timedelta

from django.db.models import Q, QuerySet

from reviewhub.config import clock
from reviewhub.core.actions import enqueue, outbox
from reviewhub.core.actions.outbox import Job
from reviewhub.core.queries.repositories import connected
from reviewhub.models import PendingJob, Repository
from reviewhub.system.jobs import dispatch

TIMEOUT_SECONDS = 30
PAUSE_SECONDS = 0.1
# Long enough for the first retries, which cover a push that was still landing.
NEAR_RETRY = timedelta(seconds=2)
# A running server enqueues the same jobs every cycle, so without a limit this may never end.
MAX_TURNS = 5


def sync() -> list[str]:
    """Reads every repository once. Returns the failures, one cause per repository."""
    outbox.retry_now(PendingJob.objects.filter(repository=None))
    for repository in connected():
        enqueue.everything(repository=repository)
    return _finish(PendingJob.objects.all())


def finish_work_of(repository: Repository) -> list[str]:
    return _finish(PendingJob.objects.filter(repository=repository))


def _finish(rows: QuerySet[PendingJob]) -> list[str]:
    turns: Counter[tuple[str, str]] = Counter()
    # After a failed poll, each further job there would only wait out its own time-out.
    unreachable: dict[int | None, str] = {}
    waited = 0.0
    while waited < TIMEOUT_SECONDS:
        pending = [
            row
            for row in _pending(rows)
            if turns[row.kind, row.key] < MAX_TURNS and row.repository_id not in unreachable
        ]
        if not pending:
            return _described(_failures(rows) | unreachable)
        turns_before = turns.total()
        for row in pending:
            if row.repository_id not in unreachable and dispatch.run(row.pk):
                turns[row.kind, row.key] += 1
                if row.kind == Job.POLL_REPOSITORY:
                    unreachable |= _failures(rows.filter(pk=row.pk))
        if turns.total() == turns_before:
            time.sleep(PAUSE_SECONDS)
            waited += PAUSE_SECONDS
    held = rows.filter(PendingJob.is_running(clock.now())).values_list("repository_id", flat=True)
    unfinished = dict.fromkeys(held, "Another process has not finished its work there yet.")
    return _described(unfinished | _failures(rows) | unreachable)


def _pending(rows: QuerySet[PendingJob]) -> list[PendingJob]:
    """Polls first. A row that another process holds is still due."""
    now = clock.now()
    found = rows.filter(PendingJob.is_due(now) | Q(failures__gt=0, due_at__lte=now + NEAR_RETRY))
    return sorted(found.order_by("pk"), key=lambda row: row.kind != Job.POLL_REPOSITORY)


def _failures(rows: QuerySet[PendingJob]) -> dict[int | None, str]:
    return dict(rows.exclude(last_error="").values_list("repository_id", "last_error"))


def _described(causes: dict[int | None, str]) -> list[str]:
    names: dict[int | None, str] = {each.pk: each.full_name for each in connected()}
    return [f"{names.get(key, 'Background work')}: {cause}" for key, cause in causes.items()]
