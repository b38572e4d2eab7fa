"""Opening the gate without a check: a waiver for one revision, or a pause everywhere."""

from datetime import datetime, timedelta

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue, locks, outbox
from reviewhub.core.actions.errors import NotAllowed, Refused, cleaned
from reviewhub.core.queries import access
from reviewhub.core.queries.repositories import connected
from reviewhub.gate.actions import gate
from reviewhub.models import PendingJob, Pull, Site, User, Waiver

LONGEST = timedelta(hours=24)
REASON_LIMIT = 200


@transaction.atomic
def waive(*, pull: Pull, lead: User, revision_id: int, reason: str) -> Waiver:
    if not access.may_overrule(lead):
        raise NotAllowed("Only a lead can waive a check.")
    reason = cleaned(reason, name="The reason", limit=2000, if_empty="Say why you are waiving it.")
    pull = locks.open_pull(pull, revision_id=revision_id)
    waiver = pull.waivers.create(
        revision=pull.current, lead=lead, reason=reason, sequence=pull.next_sequence()
    )
    audit.record("pull.waived", f"waived the check: {reason}", actor=lead, pull=pull)
    gate.refresh(pull)
    return waiver


@transaction.atomic
def pause_gate(*, reason: str, length: timedelta, actor: User) -> None:
    """Replaces any current pause."""
    reason = cleaned(
        " ".join(reason.split()),
        name="The reason",
        limit=REASON_LIMIT,
        if_empty="Say why the gate is paused.",
    )
    if not timedelta(0) < length <= LONGEST:
        raise Refused("A pause lasts 24 hours at most.")
    site, now = locks.site(), clock.now()
    if not _seconds_left(site, now):
        site.paused_at = now
    site.is_paused, site.paused_until, site.pause_reason = True, now + length, reason
    site.save(update_fields=["is_paused", "paused_at", "paused_until", "pause_reason"])
    summary = f"paused the gate until {site.paused_until:%Y-%m-%d %H:%M} UTC: {reason}"
    audit.record("gate.paused", summary, actor=actor)
    outbox.enqueue(
        outbox.Job.END_PAUSE, "site", repository_id=None, delay_seconds=length.total_seconds()
    )
    _reevaluate_everywhere()


@transaction.atomic
def end_pause(*, actor: User) -> None:
    site, now = locks.site(), clock.now()
    if not _seconds_left(site, now):
        raise Refused("The gate is not paused.")
    _end(site, now)
    audit.record("gate.resumed", "ended the pause early", actor=actor)
    _reevaluate_everywhere()


@transaction.atomic
def expire_pause() -> float:
    """Returns the seconds left, if the pause has been made longer."""
    site, now = locks.site(), clock.now()
    # If the clock was set back to before the pause, nothing tells how long it has lasted.
    has_begun = site.paused_at is None or site.paused_at <= now + clock.SKEW
    if has_begun and (left := _seconds_left(site, now)):
        return left
    if site.is_paused:
        _end(site, now)
        audit.record("gate.resumed", "The pause expired")
        _reevaluate_everywhere()
    return 0


def _seconds_left(site: Site, now: datetime) -> float:
    return max(((site.paused_until or now) - now).total_seconds(), 0) if site.is_paused else 0


def _end(site: Site, now: datetime) -> None:
    site.is_paused, site.paused_until = False, min(site.paused_until or now, now)
    site.save(update_fields=["is_paused", "paused_until"])
    PendingJob.objects.filter(kind=outbox.Job.END_PAUSE).delete()


def _reevaluate_everywhere() -> None:
    # "enforce" sorts first, and those are where merges wait.
    for repository in connected().order_by("mode", "pk"):
        enqueue.reevaluation(repository)
