"""The job that files a finding as an issue, once."""

from datetime import timedelta

from reviewhub.config import clock
from reviewhub.core.actions.errors import Refused
from reviewhub.core.actions.outbox import NotYet
from reviewhub.core.adapters.errors import (
    ForgeError,
    ForgeRefused,
    ForgeUnavailable,
    NotFound,
    RateLimited,
    TokenRejected,
)
from reviewhub.forges.adapters.base import Forge
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.gate.jobs.comments import TIME_TO_LAND
from reviewhub.models import FollowUp, PendingJob
from reviewhub.models.fields import UnreadableSecret
from reviewhub.reviews.actions import follow_ups
from reviewhub.reviews.jobs.agent_messages import GIVE_UP_AFTER, RETRY_SECONDS
from reviewhub.reviews.queries.follow_ups import marker_of, pending, permission_advice

# Covers a clock that differs from the forge's, and a backup restored from the night before.
_LOOK_BACK = timedelta(days=1)


class PermissionMissing(Refused):
    pass


def file_issue(job: PendingJob) -> None:
    follow_up = pending(int(job.key))
    if follow_up is None:
        return
    assert follow_up.requested_at is not None
    try:
        with forge_of(follow_up.finding.pull.repository.connection) as forge:
            number = _deliver(forge, job, follow_up)
    except (ForgeUnavailable, RateLimited) as error:
        wait = error.wait_seconds if isinstance(error, RateLimited) else 0
        if clock.age(follow_up.requested_at) + timedelta(seconds=wait) < GIVE_UP_AFTER:
            raise NotYet(max(wait, RETRY_SECONDS)) from None
        follow_ups.record_failure(follow_up=follow_up, job=job, cause=str(error))
    except (ForgeError, Refused, UnreadableSecret) as error:
        lacks = isinstance(error, PermissionMissing)
        follow_ups.record_failure(
            follow_up=follow_up, job=job, cause=str(error), lacks_permission=lacks
        )
    else:
        follow_ups.record_filed(follow_up=follow_up, number=number)


def _deliver(forge: Forge, job: PendingJob, follow_up: FollowUp) -> int:
    repository = follow_up.finding.pull.repository
    facts = forge.repository(repository.external_id)
    follow_ups.record_repository(follow_up=follow_up, facts=facts)
    if not facts.has_issues:
        raise Refused(f"Issues are switched off for {facts.path}. Switch them on, on the forge.")
    try:
        return _landed(forge, follow_up) or _write(forge, job, follow_up)
    except TokenRejected:
        raise
    except (ForgeRefused, NotFound) as error:
        advice = permission_advice(repository.connection)
        raise PermissionMissing(
            f"ReviewHub may not file issues in {facts.path}. {advice} {error}"
        ) from None


def _landed(forge: Forge, follow_up: FollowUp) -> int | None:
    """The first issue with the marker, since a later one can only be quoting it."""
    asked_at = follow_up.sending_since or follow_up.requested_at
    assert asked_at is not None
    recent = forge.issues(follow_up.finding.pull.repository.ref, since=asked_at - _LOOK_BACK)
    marker = marker_of(follow_up.finding)
    return min((number for number, issue in recent.items() if marker in issue.body), default=None)


def _write(forge: Forge, job: PendingJob, follow_up: FollowUp) -> int:
    if follow_up.sending_since and clock.age(follow_up.sending_since) < TIME_TO_LAND:
        raise NotYet(RETRY_SECONDS)
    follow_ups.begin_write(follow_up=follow_up, job=job)
    repository = follow_up.finding.pull.repository.ref
    try:
        return forge.create_issue(repository, follow_up.title, follow_up.body)
    except (ForgeRefused, NotFound, RateLimited):
        follow_ups.record_not_written(follow_up=follow_up)
        raise
