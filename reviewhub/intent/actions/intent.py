"""People correcting what a pull was asked to do. Nothing here moves its score or its verdict."""

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue, locks
from reviewhub.core.actions.errors import NotAllowed, Refused, cleaned
from reviewhub.intent.actions.tickets import watch_trackers
from reviewhub.intent.domain.intent import Correction
from reviewhub.intent.domain.ticket_keys import key_in, project_of
from reviewhub.intent.queries import tickets, trackers
from reviewhub.models import Pull, Repository, Ticket, User

MAX_LINKED_TICKETS = 10


@transaction.atomic
def paste_request(*, pull: Pull, actor: User, text: str) -> None:
    text = cleaned(text, name="The request", if_empty="Paste the words that the agent was given.")
    pull = locks.open_pull(pull)
    if text != pull.pasted_request:
        summary = "edited the pasted request" if pull.pasted_request else "pasted the request"
        audit.record(Correction.REQUEST_PASTED, summary, actor=actor, pull=pull)
        pull.pasted_request, pull.pasted_by = text, actor
        pull.save(update_fields=["pasted_request", "pasted_by"])


@transaction.atomic
def remove_request(*, pull: Pull, actor: User) -> None:
    pull = locks.open_pull(pull)
    if pull.pasted_request:
        audit.record(
            Correction.REQUEST_REMOVED, "removed the pasted request", actor=actor, pull=pull
        )
        pull.pasted_request, pull.pasted_by = "", None
        pull.save(update_fields=["pasted_request", "pasted_by"])


@transaction.atomic
def link_ticket(*, pull: Pull, actor: User, reference: str) -> None:
    """`reference` may also be the ticket's address. The ticket is read in the background."""
    pull = locks.open_pull(pull)
    ticket = _named_ticket(pull, actor, reference)
    if not ticket.is_attached or ticket.dismissed_at:
        if not ticket.is_closing:
            _require_room(pull)
        ticket.linked_by, ticket.linked_at = actor, clock.now()
        ticket.dismissed_by = ticket.dismissed_at = None
        audit.record(
            Correction.TICKET_LINKED, f"linked {ticket.public_name}", actor=actor, pull=pull
        )
    ticket.is_awaited = not ticket.is_read
    ticket.save()
    _enqueue_reading(pull, ticket)


@transaction.atomic
def dismiss_ticket(*, pull: Pull, actor: User, ticket_id: int) -> None:
    pull = locks.open_pull(pull)
    ticket = _correctable(pull, actor, ticket_id)
    if not ticket.dismissed_at:
        ticket.dismissed_by, ticket.dismissed_at = actor, clock.now()
        ticket.save()
        summary = f"set aside {ticket.public_name}"
        audit.record(Correction.TICKET_DISMISSED, summary, actor=actor, pull=pull)


@transaction.atomic
def restore_ticket(*, pull: Pull, actor: User, ticket_id: int) -> None:
    pull = locks.open_pull(pull)
    ticket = _correctable(pull, actor, ticket_id)
    if ticket.dismissed_at:
        if not ticket.is_closing:
            _require_room(pull)
        ticket.dismissed_by = ticket.dismissed_at = None
        ticket.save()
        summary = f"brought back {ticket.public_name}"
        audit.record(Correction.TICKET_RESTORED, summary, actor=actor, pull=pull)
        _enqueue_reading(pull, ticket)


def _enqueue_reading(pull: Pull, ticket: Ticket) -> None:
    if ticket.tracker_id:
        watch_trackers(pull)
    else:
        enqueue.tickets(pull)


def _named_ticket(pull: Pull, actor: User, reference: str) -> Ticket:
    reference = cleaned(reference, name="The reference", limit=500)
    homes = trackers.by_project(actor)
    if key := key_in(reference, trackers.addresses(homes)):
        held = pull.tickets.filter(reference=key).first()
        keyed = held or Ticket(pull=pull, reference=key, is_closing=False)
        tracker = homes[project_of(key)]
        keyed.tracker, keyed.url = tracker, tracker.ticket_url(key)
        return keyed
    found = tickets.find_home(actor, pull, reference) if len(reference.split()) == 1 else None
    if found is None:
        # One answer for every cause, so that it tells nothing of repositories they cannot see.
        example = f"{min(homes)}-12, " if homes else ""
        raise Refused(
            "That names no ticket in a connected repository or tracker that you can see. "
            f"Give one as {example}#12, "
            f"{pull.repository.path}#12 or its address, or paste its text as the request."
        )
    home, number = found
    if (home.pk, number) == (pull.repository_id, pull.number):
        raise Refused(f"#{number} is this pull. Give the number of its ticket.")
    name = _reference(pull, home, number)
    ticket = (
        pull.tickets.filter(repository=home, number=number).first()
        or pull.tickets.filter(reference=name).first()
        or Ticket(pull=pull, reference=name, is_closing=False)
    )
    ticket.repository, ticket.number = home, number
    return ticket


def _reference(pull: Pull, home: Repository, number: int) -> str:
    is_same_forge = home.connection.web_url == pull.repository.connection.web_url
    return f"{home.path if is_same_forge else home.full_name}#{number}"


def _require_room(pull: Pull) -> None:
    """Tickets per pull are capped, since each is polled and uses the forge's quota."""
    linked = pull.tickets.filter(is_closing=False, dismissed_at=None).exclude(linked_at=None)
    if linked.count() >= MAX_LINKED_TICKETS:
        raise Refused(f"{MAX_LINKED_TICKETS} tickets are linked already. Set one aside first.")


def _correctable(pull: Pull, actor: User, ticket_id: int) -> Ticket:
    for viewed in tickets.for_viewer(actor, pull):
        if viewed.ticket.pk == ticket_id and viewed.ticket.is_attached:
            if not viewed.may_correct:
                raise NotAllowed("Only someone who can read that ticket can correct it.")
            return viewed.ticket
    raise Refused("That ticket is no longer on this pull.")
