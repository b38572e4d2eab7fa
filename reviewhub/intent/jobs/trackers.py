"""Reading tickets from Jira and Linear.

A tracker's failure is noted on the tracker and never raised: failed work would count against the
repository, and hold back its forge.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing

from reviewhub.config import clock
from reviewhub.core.actions.errors import Refused
from reviewhub.core.actions.outbox import NotYet
from reviewhub.core.adapters.errors import ForgeError, ForgeRefused, RateLimited
from reviewhub.core.domain.forge_facts import PullFacts, TicketFacts
from reviewhub.intent.actions import tickets, trackers
from reviewhub.intent.actions.tickets import FoundTicket
from reviewhub.intent.adapters import registry
from reviewhub.intent.adapters.base import TrackerAccess
from reviewhub.intent.domain.intent import TrackerKind
from reviewhub.intent.domain.ticket_keys import named_keys, project_of
from reviewhub.intent.queries import trackers as held
from reviewhub.models import PendingJob, Repository, Ticket, Tracker
from reviewhub.models.fields import UnreadableSecret

# A ticket counts towards the first verdict, which waits about this long for it.
FIRST_READ_SECONDS = 3.0
TIME_LIMIT_SECONDS = 10.0
LOOK_AGAIN_SECONDS = 60
HOLD_SECONDS = 60
# Repeated bad sign-ins can lock a Jira account.
REFUSED_HOLD_SECONDS = 900


def try_out(tracker: Tracker, token: str) -> None:
    """Fills in the token and the addresses that work, without saving. Raises `Refused`."""
    try:
        access = registry.tested(_access(tracker, token or tracker.token), tracker.project_keys)
    except UnreadableSecret:
        raise Refused("The stored token can no longer be read. Enter it again.") from None
    except ForgeError as error:
        raise Refused(registry.cause_of(error)) from None
    if tracker.pk and access.web_url != tracker.web_url:
        raise Refused(f"That key belongs to {access.web_url}. Add it as another tracker.")
    tracker.web_url, tracker.api_url, tracker.token = access.web_url, access.api_url, access.token
    tracker.answered_at, tracker.held_until, tracker.last_error = clock.now(), None, ""


def find_named(
    repository: Repository, pull: PullFacts, *, with_mentions: bool
) -> list[FoundTicket]:
    """Reads only tickets that are new to the pull; `watch` refreshes the rest."""
    homes = held.by_project()
    keys = named_keys(
        title=pull.title,
        branch=pull.branch,
        description=pull.body,
        projects=held.addresses(homes),
        with_mentions=with_mentions,
    )
    known = Ticket.objects.filter(pull__repository=repository, pull__number=pull.number)
    deadline = time.monotonic() + FIRST_READ_SECONDS
    found = []
    for key in keys:
        tracker, answers = homes[project_of(key)], {}
        if not known.filter(tracker=tracker, reference=key).exists():
            answers = dict(_read(tracker, [key], deadline, FIRST_READ_SECONDS))
        found.append(
            FoundTicket(
                reference=key,
                url=tracker.ticket_url(key),
                tracker_id=tracker.pk,
                asked_at=clock.now() if answers else None,
                facts=answers.get(key),
            )
        )
    return found


def watch(job: PendingJob, repository: Repository) -> None:
    """Reschedules itself for as long as an open pull here has a ticket of this tracker."""
    tracker = Tracker.objects.filter(pk=job.key.split(":")[1]).first()
    if tracker is None or not held.watched(tracker).filter(pull__repository=repository).exists():
        return
    keys = held.due_keys(tracker, repository.pk, now=clock.now())
    deadline = time.monotonic() + TIME_LIMIT_SECONDS
    for key, facts in _read(tracker, keys, deadline, registry.TIMEOUT_SECONDS):
        for ticket in held.watched(tracker).filter(reference=key).select_related("pull"):
            tickets.record_tracker_ticket(ticket=ticket, facts=facts)
    if wait := _held_seconds(tracker):
        tickets.stop_awaiting(tracker=tracker)
        raise NotYet(wait)
    raise NotYet(1 if time.monotonic() > deadline else LOOK_AGAIN_SECONDS)


def _read(
    tracker: Tracker, keys: Sequence[str], deadline: float, timeout_seconds: float
) -> Iterator[tuple[str, TicketFacts | None]]:
    """The keys that it answered for in time, with None for a hidden ticket."""
    if not keys or _held_seconds(tracker):
        return
    try:
        access = _access(tracker, tracker.token)
        with closing(registry.open_tracker(access, timeout_seconds)) as adapter:
            for key in keys:
                if time.monotonic() > deadline:
                    return
                ticket = adapter.ticket(key)
                trackers.note_answer(tracker=tracker)
                # The old key of a moved ticket must not open a project that nobody configured.
                is_ours = ticket and project_of(ticket.key) in tracker.project_keys
                yield key, ticket.facts if ticket and is_ours else None
    except RateLimited as limit:
        trackers.hold_calls(tracker=tracker, seconds=limit.wait_seconds, cause=str(limit))
    except UnreadableSecret:
        cause = "Its token was encrypted under another secret key. Enter it again."
        trackers.hold_calls(tracker=tracker, seconds=REFUSED_HOLD_SECONDS, cause=cause)
    except ForgeError as error:
        seconds = REFUSED_HOLD_SECONDS if isinstance(error, ForgeRefused) else HOLD_SECONDS
        trackers.hold_calls(tracker=tracker, seconds=seconds, cause=registry.cause_of(error))


def _held_seconds(tracker: Tracker) -> float:
    now = clock.now()
    return max(((tracker.held_until or now) - now).total_seconds(), 0)


def _access(tracker: Tracker, token: str) -> TrackerAccess:
    kind = TrackerKind(tracker.kind)
    return TrackerAccess(kind, tracker.web_url, tracker.api_url, tracker.email, token)
