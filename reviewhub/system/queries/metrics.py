"""The figures that a monitor watches."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Min, Q

from reviewhub.config import clock, heartbeat
from reviewhub.core.queries.repositories import connected
from reviewhub.models import Connection, PendingJob

LONGEST_SILENCE = timedelta(seconds=60)
STALLED = "No worker has shown life for a minute."


@dataclass(frozen=True, slots=True)
class Backlog:
    """Of one kind of job."""

    kind: str
    pending: int
    failing: int
    # How long the oldest job that is due has waited for a worker.
    lag_seconds: float


def is_work_stalled() -> bool:
    """A long backlog is not a stall, and neither is a worker that waits for a slow forge."""
    is_any_running = PendingJob.objects.filter(PendingJob.is_running(clock.now())).exists()
    return not is_any_running and heartbeat.silent_seconds() > LONGEST_SILENCE.total_seconds()


def backlogs() -> list[Backlog]:
    now = clock.now()
    is_waiting = Q(due_at__lte=now) & ~PendingJob.is_running(now)
    rows = PendingJob.objects.values_list("kind").annotate(
        jobs=Count("pk"),
        failing=Count("pk", filter=Q(failures__gt=0)),
        oldest=Min("due_at", filter=is_waiting),
    )
    return [
        Backlog(kind, jobs, failing, (now - (oldest or now)).total_seconds())
        for kind, jobs, failing, oldest in rows
    ]


def connections_in_use() -> list[Connection]:
    return list(Connection.objects.filter(pk__in=connected().values("connection")).order_by("pk"))


def poll_ages() -> dict[int, float]:
    """By connection: seconds since its least recently polled repository was read."""
    now = clock.now()
    ages: dict[int, float] = {}
    for key, polled, added in connected().values_list("connection", "polled_at", "connected_at"):
        ages[key] = max(ages.get(key, 0), abs(now - (polled or added)).total_seconds())
    return ages
