"""Recording what forges and trackers say of a pull's tickets."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.utils.text import capfirst

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks, outbox
from reviewhub.core.domain.checks import CheckState
from reviewhub.core.domain.forge_facts import TicketFacts
from reviewhub.gate.actions import gate
from reviewhub.models import Pull, Ticket, TicketEdit, Tracker

# The key prefix of the job that reads one tracker for one repository.
TRACKER_WORK = "tracker:"


@dataclass(frozen=True, slots=True)
class FoundTicket:
    reference: str
    url: str
    repository_id: int | None = None
    number: int | None = None
    # None if it could not be read this time.
    facts: TicketFacts | None = None
    tracker_id: int | None = None
    asked_at: datetime | None = None


@transaction.atomic
def record_tickets(*, pull: Pull, found: Sequence[FoundTicket]) -> None:
    """`found` was read for the words that `pull` holds, and is dropped if they changed."""
    fresh = locks.pull(pull)
    is_same = (fresh.title, fresh.body) == (pull.title, pull.body)
    if fresh.is_open and is_same and replace_tickets(fresh, found):
        gate.refresh(fresh, rescore=True)


@transaction.atomic
def record_linked_ticket(
    *, pull: Pull, ticket_id: int, url: str, facts: TicketFacts | None
) -> None:
    """`facts` is None for a ticket that is not there, or not ours to read."""
    fresh = locks.pull(pull)
    ticket = fresh.tickets.filter(pk=ticket_id, is_closing=False).first()
    if fresh.is_open and ticket:
        ticket.url = url
        _store(ticket, facts)


@transaction.atomic
def record_tracker_ticket(*, ticket: Ticket, facts: TicketFacts | None) -> None:
    pull = locks.pull(ticket.pull)
    fresh = pull.tickets.filter(pk=ticket.pk, tracker=ticket.tracker_id).first()
    if pull.is_open and fresh:
        fresh.asked_at = clock.now()
        if _store(fresh, facts) and fresh.is_closing:
            gate.refresh(pull, rescore=True)


def stop_awaiting(*, tracker: Tracker) -> None:
    tracker.tickets.filter(is_awaited=True).update(is_awaited=False, asked_at=None)


def enqueue_tracker_tickets(tracker_id: int, repository_id: int) -> None:
    key = f"{TRACKER_WORK}{tracker_id}:{repository_id}"
    outbox.enqueue(outbox.Job.READ_TICKETS, key, repository_id=repository_id)


def watch_trackers(pull: Pull) -> None:
    for tracker_id in set(pull.tickets.values_list("tracker", flat=True)):
        if tracker_id and pull.is_open:
            enqueue_tracker_tickets(tracker_id, pull.repository_id)


def replace_tickets(pull: Pull, found: Sequence[FoundTicket]) -> bool:
    """Sets those that the pull closes, and says whether anything changed.

    People's corrections stay, and a ticket that could not be read again keeps its text.
    """
    left = list(pull.tickets.all())
    changed = False
    for each in found:
        ticket = _same_as(each, left) or Ticket(pull=pull, is_closing=False)
        left = [other for other in left if other is not ticket]
        changed |= not ticket.is_closing
        ticket.reference, ticket.url, ticket.is_closing = each.reference, each.url, True
        ticket.repository_id, ticket.number = each.repository_id, each.number
        ticket.tracker_id, ticket.asked_at = each.tracker_id, each.asked_at or ticket.asked_at
        changed |= _store(ticket, each.facts)
    for ticket in left:
        if ticket.is_closing:
            _detach(ticket)
            changed = True
    return changed


def _same_as(found: FoundTicket, held: list[Ticket]) -> Ticket | None:
    """Renaming a repository changes the references to its tickets."""
    place = (found.repository_id, found.number)
    by_name = (each for each in held if each.reference == found.reference)
    by_place = (each for each in held if each.number and (each.repository_id, each.number) == place)
    return next(by_name, None) or next(by_place, None)


def _detach(ticket: Ticket) -> None:
    """Keeps a corrected or signed-off ticket's row, in case its reference is added back."""
    is_signed_off = ticket.pull.human_checks.filter(state=CheckState.SIGNED_OFF).exists()
    if ticket.linked_at or ticket.dismissed_at or is_signed_off:
        ticket.is_closing = False
        ticket.save()
    else:
        ticket.delete()


def _store(ticket: Ticket, facts: TicketFacts | None) -> bool:
    """Whether its text is new."""
    is_new = facts not in (None, TicketFacts(ticket.title, ticket.body))
    if facts and is_new:
        if ticket.is_read:
            _note_edit(ticket)
        ticket.title, ticket.body, ticket.is_read = facts.title, facts.body, True
    ticket.is_awaited = False
    ticket.save()
    return is_new


def _note_edit(ticket: Ticket) -> None:
    sign_offs = ticket.pull.human_checks.filter(state=CheckState.SIGNED_OFF)
    if ticket.dismissed_at:
        sign_offs = sign_offs.filter(submitted_at__lte=ticket.dismissed_at)
    edits = [
        TicketEdit(ticket=ticket, sign_off=each, title=ticket.title, body=ticket.body)
        for each in sign_offs
    ]
    TicketEdit.objects.bulk_create(edits, ignore_conflicts=True)
    summary = f"{capfirst(ticket.public_name)} was edited{' after a sign-off' if edits else ''}"
    audit.record("ticket.edited", summary, pull=ticket.pull)
