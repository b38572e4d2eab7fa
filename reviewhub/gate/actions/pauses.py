"""Opening the gate everywhere in an emergency, and closing it again."""

from datetime import datetime, timedelta

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue, locks, work
from reviewhub.core.actions.errors import Refused
from reviewhub.core.actions.text import cleaned
from reviewhub.core.queries.repositories import connected
from reviewhub.models import Site, User, Work

LONGEST = timedelta(hours=24)
REASON_LIMIT = 200


@transaction.atomic
def pause_gate(*, reason: str, length: timedelta, actor: User) -> None:
    """Takes the place of a pause that is already on."""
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
    work.owe(work.Job.END_PAUSE, "site", repository_id=None, delay_seconds=length.total_seconds())
    _judge_everywhere()


@transaction.atomic
def end_pause(*, actor: User) -> None:
    site, now = locks.site(), clock.now()
    if not _seconds_left(site, now):
        raise Refused("The gate is not paused.")
    _end(site, now)
    audit.record("gate.resumed", "ended the pause early", actor=actor)
    _judge_everywhere()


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
        _judge_everywhere()
    return 0


def _seconds_left(site: Site, now: datetime) -> float:
    return max(((site.paused_until or now) - now).total_seconds(), 0) if site.is_paused else 0


def _end(site: Site, now: datetime) -> None:
    site.is_paused, site.paused_until = False, min(site.paused_until or now, now)
    site.save(update_fields=["is_paused", "paused_until"])
    Work.objects.filter(kind=work.Job.END_PAUSE).delete()


def _judge_everywhere() -> None:
    # "enforce" sorts first, and those are where merges wait.
    for repository in connected().order_by("mode", "pk"):
        enqueue.reevaluation(repository)
