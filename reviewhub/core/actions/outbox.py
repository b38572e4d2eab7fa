"""The transactional outbox: enqueuing jobs, leasing them, and finishing or retrying them."""

import secrets
from collections.abc import Collection
from datetime import datetime, timedelta
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import Case, Count, F, Min, Q, QuerySet, Value, When

from reviewhub.config import clock, wake
from reviewhub.models import PendingJob
from reviewhub.models.outbox import LEASE_SECONDS

LONGEST_JOB_SECONDS = 300
LONGEST_BACK_OFF_SECONDS = 300
BROKEN_FROM_FAILURES = 3
STARVED_AFTER = timedelta(seconds=1)
# Each group has its own spare workers on each forge, so that no post waits for a read.
_SPARE_WORKERS = {"posts": 8, "local": 1, "reads": 4}
# The ORM's upsert cannot add to the existing value. The column `owed` is `enqueue_count`.
_UPSERT = """
    INSERT INTO reviewhub_work
        (kind, key, repository_id, owed, owed_since, scheduled_at, due_at,
            lease, failures, last_error)
    VALUES (%s, %s, %s, 1, %s, %s, %s, '', 0, '')
    ON CONFLICT (kind, key) DO UPDATE SET
        owed = reviewhub_work.owed + 1,
        due_at = CASE WHEN excluded.due_at < reviewhub_work.due_at
            THEN excluded.due_at ELSE reviewhub_work.due_at END,
        scheduled_at = CASE WHEN excluded.scheduled_at > reviewhub_work.scheduled_at
            THEN excluded.scheduled_at ELSE reviewhub_work.scheduled_at END
    RETURNING id
"""


class Job(StrEnum):
    READ_DELIVERY = "read_delivery"
    POLL_REPOSITORY = "poll_repository"
    READ_PULL = "read_pull"
    AWAIT_HEAD = "await_head"
    READ_TICKETS = "read_tickets"
    READ_COMMIT = "read_commit"
    READ_DEPLOYMENTS = "read_deployments"
    POST_STATUS = "post_status"
    POST_COMMENT = "post_comment"
    SEND_AGENT_MESSAGES = "send_agent_messages"
    FILE_ISSUE = "file_issue"
    NOTIFY = "notify"
    NAME_REVIEWERS = "name_reviewers"
    READ_CODE_OWNERS = "read_code_owners"
    READ_PREVIEWS = "read_previews"
    READ_BUNNYSHELL = "read_bunnyshell"
    START_ENVIRONMENT = "start_environment"
    READ_INSTALLATIONS = "read_installations"
    CHECK_SETUP = "check_setup"
    ESTIMATE = "estimate"
    END_PAUSE = "end_pause"
    TRACE_FIX = "trace_fix"
    READ_PUSHES = "read_pushes"
    SCHEDULE_ENVIRONMENTS = "schedule_environments"
    FOLLOW_RECIPE = "follow_recipe"
    FIND_COMMIT = "find_commit"
    FETCH_ARCHIVE = "fetch_archive"
    WATCH_REPLAYS = "watch_replays"
    PROPOSE_RECIPES = "propose_recipes"
    # These values are stored in rows and backups, so they differ from their names.
    REEVALUATE_REPOSITORY = "judge_repository"
    SUMMARISE_EVIDENCE = "weigh_repository"
    READ_CONTRACT_FILE = "read_contract_file"
    READ_DEFAULT_HEAD = "read_default_head"
    RECOUNT_DAYS = "recount_days"


_ON_THE_FORGE = (Job.POLL_REPOSITORY, Job.READ_PULL, Job.READ_COMMIT, Job.POST_STATUS)
# A poll asks again for each pull that differs, but for only a few commits.
_RETRIED_TOGETHER = (Job.POST_STATUS, Job.READ_COMMIT)
_LOCAL = (
    Job.READ_DELIVERY,
    Job.END_PAUSE,
    Job.REEVALUATE_REPOSITORY,
    Job.SUMMARISE_EVIDENCE,
    Job.SCHEDULE_ENVIRONMENTS,
    Job.NAME_REVIEWERS,
)
# Backfills and the search for escapes have the lowest priority.
_LAST = (Job.ESTIMATE, Job.TRACE_FIX, Job.READ_PUSHES)
_NEVER_STARVED = (*_LAST, Job.RECOUNT_DAYS)
# Publishing a verdict goes before all reads.
_FIRST = (Job.POST_STATUS, Job.END_PAUSE, Job.REEVALUATE_REPOSITORY, Job.SUMMARISE_EVIDENCE)
_URGENCY = Case(
    When(kind__in=_FIRST, then=0),
    # Then retries: left behind a backlog, they would keep a healthy repository counted as broken.
    When(kind__in=_ON_THE_FORGE, failures__gt=0, then=1),
    When(kind__in=_LAST, then=3),
    default=Value(2),
)
_BY_URGENCY = PendingJob.objects.alias(urgency=_URGENCY).order_by("urgency", "due_at", "pk")
# Only forge failures count: a tracker or preview host that is down must not slow the gate.
_FAILING = (
    PendingJob.objects.filter(failures__gt=0, kind__in=_ON_THE_FORGE)
    .values_list("repository")
    .annotate(jobs=Count("pk"), polls=Count("pk", filter=Q(kind=Job.POLL_REPOSITORY)))
)


class LeaseLost(Exception):
    """Another worker has taken the job, so this worker's results are stale."""


class WaitingJob(NamedTuple):
    id: int
    kind: str
    repository_id: int | None
    host: str | None

    @property
    def group(self) -> str:
        if self.kind == Job.POST_STATUS:
            return "posts"
        return "local" if self.kind in _LOCAL else "reads"


def enqueue(kind: Job, key: object, *, repository_id: int | None, delay_seconds: float = 0) -> None:
    """Adds a job in the caller's transaction. One of the same kind and key is reused."""
    now = clock.now()
    times = (now, now, now + timedelta(seconds=delay_seconds))
    with connection.cursor() as cursor:
        stored_times = map(connection.ops.adapt_datetimefield_value, times)
        cursor.execute(_UPSERT, [kind.value, str(key), repository_id, *stored_times])
        (job_id,) = cursor.fetchone()
    _announce(job_id, delay_seconds)


def enqueue_unless_pending(kind: Job, key: object, *, repository_id: int) -> None:
    """Leaves an existing job alone, so that its back-off is not reset."""
    if not PendingJob.objects.filter(kind=kind, key=str(key)).exists():
        enqueue(kind, key, repository_id=repository_id)


def is_pending(kind: Job) -> bool:
    return PendingJob.objects.filter(kind=kind).exists()


def due_ids(*, most: int | None = None) -> list[int]:
    """The ids of the jobs that can run now, most urgent first."""
    now = clock.now()
    due = _BY_URGENCY.filter(_is_due(now, _deferred(now)))
    return list(due.values_list("pk", flat=True)[:most])


def starved(*, besides: Collection[WaitingJob]) -> list[WaitingJob]:
    """The jobs that spare workers should take, given those that they are already running.

    A job starves if it waits while the regular workers run other kinds of job, or other
    repositories'. A repository gets one spare worker of each group, so none can take them all.
    """
    now = clock.now()
    rows = PendingJob.objects.exclude(pk__in=[job.id for job in besides])
    served = set(rows.filter(PendingJob.is_running(now)).values_list("kind", "repository"))
    if not served:
        return []
    waiting = rows.filter(
        PendingJob.is_due(now, for_at_least=STARVED_AFTER), ~PendingJob.is_running(now)
    )
    firsts = (
        waiting.exclude(kind__in=_NEVER_STARVED)
        .values_list("kind", "repository", "repository__connection__host")
        .annotate(first=Min("pk"))
    )
    jobs = [WaitingJob(first, kind, repository, host) for kind, repository, host, first in firsts]
    chosen = list(besides)
    for job in sorted(jobs, key=lambda job: (job.kind not in _ON_THE_FORGE, job.id)):
        alike = [x.repository_id for x in chosen if (x.host, x.group) == (job.host, job.group)]
        has_room = job.repository_id not in alike and len(alike) < _SPARE_WORKERS[job.group]
        if has_room and (job.kind, job.repository_id) not in served:
            chosen.append(job)
    return chosen[len(besides) :]


def is_any_due(*, but: Job) -> bool:
    now = clock.now()
    return PendingJob.objects.filter(_is_due(now, _deferred(now))).exclude(kind=but).exists()


def take(job_id: int, *, is_spare: bool = False) -> PendingJob | None:
    """Leases the job. None if it is finished, not due, or leased by another worker."""
    now, lease = clock.now(), secrets.token_hex(16)
    row = PendingJob.objects.filter(_is_due(now, [] if is_spare else _deferred(now)), pk=job_id)
    if not row.update(lease=lease, leased_until=now + timedelta(seconds=LEASE_SECONDS)):
        return None
    return PendingJob.objects.filter(pk=job_id, lease=lease).first()


def renew(job: PendingJob) -> bool:
    """Extends the job's lease. False if another worker has taken the job."""
    return bool(_held(job).update(leased_until=clock.now() + timedelta(seconds=LEASE_SECONDS)))


def is_held(job: PendingJob) -> bool:
    return _held(job).exists()


def require_lease(job: PendingJob | None) -> None:
    """Raises unless the job still holds its lease, so a stale read cannot overwrite a newer one."""
    if job and not is_held(job):
        raise LeaseLost


def finish(job: PendingJob) -> None:
    """Deletes the job, unless it was enqueued again while it ran."""
    deleted, _ = _held(job).filter(enqueue_count=job.enqueue_count).delete()
    if not deleted:
        _held(job).update(lease="", leased_until=None, failures=0, last_error="")
        _announce(job.pk, 0)


def postpone(job: PendingJob, *, seconds: float, cause: str = "") -> None:
    """Releases the job to run again in `seconds`. With a `cause`, it counts as a failure."""
    now = clock.now()
    later = now + timedelta(seconds=seconds)
    _held(job).update(
        lease="",
        leased_until=None,
        # If it was enqueued again while it ran, retry now: the new event may let it succeed.
        due_at=Case(When(enqueue_count=job.enqueue_count, then=Value(later)), default=F("due_at")),
        scheduled_at=Case(
            When(enqueue_count=job.enqueue_count, then=Value(now)), default=F("scheduled_at")
        ),
        failures=job.failures + bool(cause),
        last_error=cause,
    )
    _announce(job.pk, seconds)


def back_off_seconds(job: PendingJob) -> float:
    return float(min(2 ** min(job.failures, 16), LONGEST_BACK_OFF_SECONDS))


def retry_now(rows: QuerySet[PendingJob]) -> None:
    now = clock.now()
    rows.exclude(last_error="").update(due_at=now, scheduled_at=now)


def retry_after_success(job: PendingJob) -> None:
    """Ends the back-offs that an outage of the forge left behind.

    Polls go on through an outage, and a good one tries a single waiting job of each kind. Only
    if that works do the others follow, so a forge that refuses them all is not asked for each.
    """
    if job.repository_id is None:
        return
    waiting = PendingJob.objects.filter(repository_id=job.repository_id, due_at__gt=clock.now())
    if job.kind == Job.POLL_REPOSITORY:
        for kind in _RETRIED_TOGETHER:
            # Try the job with the fewest failures: the others may be failing for their own reasons.
            first = waiting.filter(kind=kind, failures__gt=0).order_by("failures", "pk")[:1]
            retry_now(PendingJob.objects.filter(pk__in=first))
    elif job.failures and job.kind in _RETRIED_TOGETHER:
        retry_now(waiting.filter(kind=job.kind))


class NotYet(Exception):
    """Raised by a job to run again later, without counting as a failure."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.seconds = seconds


def _is_due(now: datetime, deferred: list[int]) -> Q:
    is_free = PendingJob.is_due(now) & ~PendingJob.is_running(now)
    return is_free & ~Q(repository__in=deferred) if deferred else is_free


def _deferred(now: datetime) -> list[int]:
    """Broken repositories share one worker, or their time-outs would hold up all the others."""
    counts = _FAILING.all()
    broken = [key for key, jobs, polls in counts if key and (polls or jobs >= BROKEN_FROM_FAILURES)]
    is_busy = (
        broken
        and PendingJob.objects.filter(PendingJob.is_running(now), repository__in=broken).exists()
    )
    return broken if is_busy else []


def _held(job: PendingJob) -> QuerySet[PendingJob]:
    return PendingJob.objects.filter(pk=job.pk, lease=job.lease)


def _announce(job_id: int, delay_seconds: float) -> None:
    transaction.on_commit(partial(wake.announce, job_id, delay_seconds=delay_seconds))
