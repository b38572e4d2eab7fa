"""The outbox: owing work, taking it under a lease, and finishing it."""

import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from functools import partial

from django.db import connection, transaction
from django.db.models import Case, Count, F, Q, QuerySet, Value, When

from reviewhub.config import clock, wake
from reviewhub.models import Work
from reviewhub.queries import kept_plans
from reviewhub.queries.prepared import prepared

# Renewed while the job runs, so this is how long a killed worker's job waits.
LEASE_SECONDS = 15
LONGEST_JOB_SECONDS = 300
LONGEST_BACK_OFF_SECONDS = 300
BROKEN_FROM_FAILURES = 3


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
    NOTIFY = "notify"
    READ_PREVIEWS = "read_previews"
    READ_BUNNYSHELL = "read_bunnyshell"
    START_ENVIRONMENT = "start_environment"
    READ_INSTALLATIONS = "read_installations"
    ESTIMATE = "estimate"
    END_PAUSE = "end_pause"
    JUDGE_REPOSITORY = "judge_repository"
    WEIGH_REPOSITORY = "weigh_repository"
    READ_CONTRACT_FILE = "read_contract_file"
    READ_DEFAULT_HEAD = "read_default_head"
    RECOUNT_DAYS = "recount_days"


_ON_THE_FORGE = (Job.POLL_REPOSITORY, Job.READ_PULL, Job.READ_COMMIT, Job.POST_STATUS)
# A poll asks again for each pull that differs, but for only a few commits.
_RETRIED_TOGETHER = (Job.POST_STATUS, Job.READ_COMMIT)

# The ORM's upsert cannot add to the existing value.
_UPSERT = """
    INSERT INTO reviewhub_work
        (kind, key, repository_id, owed, owed_since, due_at, lease, failures, last_error)
    VALUES (%s, {key}, %s, 1, %s, %s, '', 0, '')
    ON CONFLICT (kind, key) DO UPDATE SET
        owed = reviewhub_work.owed + 1,
        due_at = CASE WHEN excluded.due_at < reviewhub_work.due_at
            THEN excluded.due_at ELSE reviewhub_work.due_at END
    RETURNING id
"""
_OWE = _UPSERT.format(key="%s")
_OWE_FOR_STORED = _UPSERT.format(key="(SELECT id::text FROM stored)")
_TAKE = """
    UPDATE reviewhub_work SET lease = %s, leased_until = %s
    WHERE id = %s AND due_at <= %s AND (leased_until IS NULL OR leased_until <= %s)
    RETURNING id
"""


def owe(job: Job, key: object, *, repository_id: int | None, delay_seconds: float = 0) -> None:
    now = clock.now()
    times = (now, now + timedelta(seconds=delay_seconds))
    with connection.cursor() as cursor:
        stored_times = map(connection.ops.adapt_datetimefield_value, times)
        cursor.execute(_OWE, [job.value, str(key), repository_id, *stored_times])
        (work_id,) = cursor.fetchone()
    _announce(work_id, delay_seconds)


def store_and_owe(job: Job, insert: str, values: Sequence[object]) -> None:
    """Stores both or neither: a row, and a job whose key is the id that `insert` returns."""
    if connection.vendor == "postgresql":
        # One statement is a transaction by itself, and takes one round trip instead of four.
        now = clock.now()
        both = f"WITH stored AS ({insert}) {_OWE_FOR_STORED}"
        [(work_id,)] = kept_plans.fetch(both, [*values, job.value, None, now, now])
        _announce(work_id, 0)
        return
    with transaction.atomic():
        [(key,)] = kept_plans.fetch(insert, values)
        owe(job, key, repository_id=None)


def owe_unless_owed(job: Job, key: object, *, repository_id: int) -> None:
    """For work that needs doing once: asking again must not cut its back-off short."""
    if not Work.objects.filter(kind=job, key=str(key)).exists():
        owe(job, key, repository_id=repository_id)


def is_owed(job: Job) -> bool:
    return Work.objects.filter(kind=job).exists()


def due_ids(*, most: int | None = None) -> list[int]:
    """The most urgent first."""
    now = clock.now()
    part = None if most is None else range(most)
    return [work_id for (work_id,) in _in_order(now, _held_back(now), part)]


def is_any_due(*, but: Job) -> bool:
    now = clock.now()
    return _due(now, _held_back(now)).exclude(kind=but).exists()


def take(work_id: int) -> Work | None:
    now, lease = clock.now(), secrets.token_hex(16)
    if (ids := _held_back(now)) and Work.objects.filter(pk=work_id, repository__in=ids).exists():
        return None
    until, at = map(
        connection.ops.adapt_datetimefield_value, (now + timedelta(seconds=LEASE_SECONDS), now)
    )
    if not kept_plans.fetch(_TAKE, [lease, until, work_id, at, at]):
        return None
    return next(iter(_under_lease(work_id, lease)), None)


def renew(work: Work) -> bool:
    """False if another worker has taken the row."""
    return bool(_held(work).update(leased_until=clock.now() + timedelta(seconds=LEASE_SECONDS)))


def is_held(work: Work) -> bool:
    return _held(work).exists()


def finish(work: Work) -> None:
    """Clears only what was owed when the row was taken."""
    deleted, _ = _held(work).filter(owed=work.owed).delete()
    if not deleted:
        _held(work).update(lease="", leased_until=None, failures=0, last_error="")
        _announce(work.pk, 0)


def postpone(work: Work, *, seconds: float, cause: str = "") -> None:
    """With a `cause`, it counts as a failure."""
    later = clock.now() + timedelta(seconds=seconds)
    _held(work).update(
        lease="",
        leased_until=None,
        # What was owed during the job may be the very news that lets it succeed.
        due_at=Case(When(owed=work.owed, then=Value(later)), default=F("due_at")),
        failures=work.failures + bool(cause),
        last_error=cause,
    )
    _announce(work.pk, seconds)


def back_off_seconds(work: Work) -> float:
    return float(min(2 ** min(work.failures, 16), LONGEST_BACK_OFF_SECONDS))


def retry_now(rows: QuerySet[Work]) -> None:
    rows.exclude(last_error="").update(due_at=clock.now())


def retry_after_success(work: Work) -> None:
    """Ends the back-offs that an outage of the forge left behind.

    Polls go on through an outage, and a good one tries a single waiting job of each kind. Only
    if that works do the others follow, so a forge that refuses them all is not asked for each.
    """
    if work.repository_id is None:
        return
    waiting = Work.objects.filter(repository_id=work.repository_id, due_at__gt=clock.now())
    if work.kind == Job.POLL_REPOSITORY:
        for kind in _RETRIED_TOGETHER:
            # Those that can never work have failed most often.
            first = waiting.filter(kind=kind, failures__gt=0).order_by("failures", "pk")[:1]
            retry_now(Work.objects.filter(pk__in=first))
    elif work.failures and work.kind in _RETRIED_TOGETHER:
        retry_now(waiting.filter(kind=work.kind))


def _due(now: datetime, held_back: list[int]) -> QuerySet[Work]:
    is_free = Q(leased_until=None) | Q(leased_until__lte=now)
    return Work.objects.filter(is_free, due_at__lte=now).exclude(repository__in=held_back)


@prepared
def _in_order(
    now: datetime, held_back: list[int], part: range | None
) -> QuerySet[Work, tuple[int]]:
    # A verdict on its way out goes before any amount of reading.
    urgent = (Job.POST_STATUS, Job.END_PAUSE, Job.JUDGE_REPOSITORY, Job.WEIGH_REPOSITORY)
    # Then retries: left behind a backlog, they would keep a healthy repository counted as broken.
    is_retry = Q(kind__in=_ON_THE_FORGE, failures__gt=0)
    urgency = Case(When(kind__in=urgent, then=0), When(is_retry, then=1), default=Value(2))
    ids = _due(now, held_back).order_by(urgency, "due_at", "pk").values_list("pk")
    return ids if part is None else ids[: part.stop]


def _held_back(now: datetime) -> list[int]:
    """Broken repositories share one worker, or their time-outs would hold up all the others."""
    broken = [
        key for key, jobs, polls in _failing() if key and (polls or jobs >= BROKEN_FROM_FAILURES)
    ]
    is_busy = broken and Work.objects.filter(repository__in=broken, leased_until__gt=now).exists()
    return broken if is_busy else []


@prepared
def _failing() -> QuerySet[Work, tuple[int | None, int, int]]:
    """By the forge alone: a tracker or a preview host that is down must not slow the gate."""
    failing = Work.objects.filter(failures__gt=0, kind__in=_ON_THE_FORGE)
    return failing.values_list("repository_id").annotate(
        jobs=Count("pk"), polls=Count("pk", filter=Q(kind=Job.POLL_REPOSITORY))
    )


@prepared
def _under_lease(work_id: int, lease: str) -> QuerySet[Work]:
    return Work.objects.filter(pk=work_id, lease=lease)


def _held(work: Work) -> QuerySet[Work]:
    return Work.objects.filter(pk=work.pk, lease=work.lease)


def _announce(work_id: int, delay_seconds: float) -> None:
    transaction.on_commit(partial(wake.announce, work_id, delay_seconds=delay_seconds))
