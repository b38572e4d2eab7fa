"""Backfilling 90 days of merged pulls, in low-priority slices."""

import time
from contextlib import suppress
from datetime import timedelta

from reviewhub.accounts.queries.setup import last_setup_check
from reviewhub.config import clock
from reviewhub.core.actions import outbox
from reviewhub.core.actions.errors import Refused
from reviewhub.core.actions.outbox import NotYet
from reviewhub.core.adapters.errors import (
    ForgeError,
    ForgeRefused,
    ForgeUnavailable,
    NotFound,
    RateLimited,
)
from reviewhub.forges.adapters.base import Forge
from reviewhub.forges.jobs.forge_setup import check_again
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.models import PastReading, PendingJob, Repository
from reviewhub.policy.domain.change import Change
from reviewhub.policy.queries.merged import CHANGE
from reviewhub.rollout import actions, queries

SLICE_SECONDS = 10
# A short delay, which puts the next slice behind every job that is due.
TO_THE_BACK = 0.001
QUOTA_KEPT = 0.5
PATIENT_TRIES = 3
MAX_TICKETS = 3
SHORTEST_WINDOW = timedelta(days=14)


def estimate(job: PendingJob, repository: Repository) -> None:
    ends_at = time.monotonic() + SLICE_SECONDS
    while True:
        is_other_work_due = outbox.is_any_due(but=outbox.Job.ESTIMATE)
        if is_other_work_due or time.monotonic() > ends_at:
            raise NotYet(TO_THE_BACK)
        if not _step(job, repository):
            return


def _step(job: PendingJob, repository: Repository) -> bool:
    """Each step is saved, so a slice can end after any. False when none is left."""
    if stale := queries.outdated().filter(repository=repository).first():
        change = CHANGE.validate_python(stale.change)
        actions.record_change(repository=repository, number=stale.number, change=change)
    elif reading := PastReading.objects.filter(repository=repository, is_listed=False).first():
        _spare_the_quota(repository)
        _list(repository, reading)
    elif pull := queries.unread().filter(repository=repository).order_by("-merged_at").first():
        _spare_the_quota(repository)
        _read(job, repository, pull.number)
        if not queries.unread().filter(repository=repository).exists():
            actions.finish_reading(repository=repository)
    else:
        actions.place_past_pulls(repository=repository)
        return False
    return True


def _spare_the_quota(repository: Repository) -> None:
    connection, now = repository.connection, clock.now()
    connection.refresh_from_db()
    quota = connection.quota
    if quota and quota.resets_at > now and quota.remaining < quota.limit * QUOTA_KEPT:
        raise NotYet((quota.resets_at - now).total_seconds())


def _list(repository: Repository, reading: PastReading) -> None:
    with forge_of(repository.connection) as forge:
        facts = forge.repository(repository.external_id)
        try:
            ended = forge.ended_pulls(repository.ref, since=reading.since)
        except ForgeError as error:
            is_too_long = type(error) is ForgeError and "pages" in str(error)
            if not is_too_long or reading.asked_at - reading.since < SHORTEST_WINDOW:
                raise
            actions.halve_window(reading=reading)
            return
    actions.record_list(reading=reading, ended=ended, can_post=facts.can_post)
    # Adding in bulk leaves the token's tests until now, to keep its request short.
    if not repository.connection.is_anonymous and last_setup_check(repository) is None:
        with suppress(Refused):
            check_again(repository=repository)


def _read(job: PendingJob, repository: Repository, number: int) -> None:
    with forge_of(repository.connection) as forge:
        try:
            change = _change(forge, repository, number)
        except (RateLimited, ForgeRefused):
            raise
        except ForgeError as error:
            if isinstance(error, ForgeUnavailable) and job.failures < PATIENT_TRIES:
                raise
            # This raises too, unless the trouble is with the one pull.
            forge.repository(repository.external_id)
            actions.record_failure(repository=repository, number=number, cause=str(error))
            return
    actions.record_change(repository=repository, number=number, change=change)


def _change(forge: Forge, repository: Repository, number: int) -> Change:
    facts = forge.pull(repository.ref, number)
    diff = forge.diff(repository.ref, facts)
    tickets = []
    with suppress(NotFound, ForgeRefused):
        for closed in forge.closing_references(repository.ref, facts)[:MAX_TICKETS]:
            if closed.repository_path.lower() == repository.path.lower():
                tickets.append(forge.ticket(repository.ref, closed.number))
    return Change(
        title=facts.title,
        body=facts.body,
        branch=facts.branch,
        author_login=facts.author_login,
        labels=facts.labels,
        created_at=facts.opened_at,
        commits=diff.commits,
        files=diff.files,
        files_cut_short=diff.cut_short,
        ticket="\n\n".join(f"{ticket.title}\n\n{ticket.body}" for ticket in tickets),
        repository=repository.full_name,
    )
