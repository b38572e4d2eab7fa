"""Reading the tickets that a pull closes, and those that people linked to it."""

from dataclasses import replace

from reviewhub.core.adapters.errors import (
    ForgeError,
    ForgeRefused,
    ForgeUnavailable,
    NotFound,
    RateLimited,
)
from reviewhub.core.domain.forge_facts import ForgeKind, PullFacts, TicketFacts, TicketRef
from reviewhub.core.queries.repositories import connected
from reviewhub.forges.adapters import registry
from reviewhub.forges.adapters.base import Forge
from reviewhub.forges.jobs.forges import forge_of, hold
from reviewhub.intent.actions.tickets import (
    TRACKER_WORK,
    FoundTicket,
    record_linked_ticket,
    record_tickets,
    watch_trackers,
)
from reviewhub.intent.jobs import trackers
from reviewhub.models import PendingJob, Pull, Repository

MAX_TICKETS = 10


def read_tickets(job: PendingJob, repository: Repository) -> None:
    if job.key.startswith(TRACKER_WORK):
        trackers.watch(job, repository)
        return
    pull = repository.pulls.select_related("revision").get(pk=int(job.key))
    if not pull.is_open:
        return
    with forge_of(repository.connection) as forge:
        found, is_whole = find_tickets(forge, repository, pull.as_facts())
        if found is not None:
            record_tickets(pull=pull, found=found)
            watch_trackers(pull)
        is_whole &= _read_linked(forge, repository, pull)
    if not is_whole:
        raise ForgeUnavailable(f"The tickets of {repository.path}#{pull.number} could not be read.")


def find_tickets(
    forge: Forge, repository: Repository, pull: PullFacts
) -> tuple[list[FoundTicket] | None, bool]:
    """Returns the tickets, and whether the result is final. Never fails the pull's read."""
    try:
        references = forge.closing_references(repository.ref, pull)
    except RateLimited as limit:
        hold(repository.connection, limit)
        return None, False
    except ForgeError:
        return None, False
    found, is_whole = {}, True
    for reference in references[:MAX_TICKETS]:
        home = _home(repository, reference)
        ticket = _link(repository, home, reference)
        try:
            if home:
                facts = _read(forge, repository, home, reference.number)
                ticket = replace(ticket, facts=facts)
        except (NotFound, ForgeRefused):
            pass
        except RateLimited as limit:
            if home and home.connection_id == repository.connection_id:
                hold(repository.connection, limit)
                return None, False
            is_whole = False
        except ForgeError:
            is_whole = False
        found[ticket.reference] = ticket
    named = trackers.find_named(repository, pull, with_mentions=not found)
    return [*found.values(), *named], is_whole


def _read_linked(forge: Forge, repository: Repository, pull: Pull) -> bool:
    """Returns whether the result is final."""
    is_whole = True
    linked = pull.tickets.filter(is_closing=False, dismissed_at=None).exclude(linked_at=None)
    for ticket in linked.filter(tracker=None):
        home = connected().filter(pk=ticket.repository_id or 0).first()
        facts, url = None, ticket.url
        try:
            if home and ticket.number:
                kind = ForgeKind(home.connection.kind)
                url = registry.ticket_url(kind, home.web_url, ticket.number)
                facts = _read(forge, repository, home, ticket.number)
        except (NotFound, ForgeRefused):
            pass
        except RateLimited as limit:
            if home and home.connection_id == repository.connection_id:
                hold(repository.connection, limit)
            return False
        except ForgeError:
            is_whole = False
            continue
        record_linked_ticket(pull=pull, ticket_id=ticket.pk, url=url, facts=facts)
    return is_whole


def _home(repository: Repository, reference: TicketRef) -> Repository | None:
    """Only connected repositories are read, whatever else the token could reach."""
    on_this_forge = connected().filter(connection__web_url=repository.connection.web_url)
    return on_this_forge.filter(path__iexact=reference.repository_path).first()


def _link(repository: Repository, home: Repository | None, reference: TicketRef) -> FoundTicket:
    connection = repository.connection
    path = home.path if home else reference.repository_path
    kind = ForgeKind(connection.kind)
    return FoundTicket(
        reference=f"{path}#{reference.number}",
        url=registry.ticket_url(kind, f"{connection.web_url}/{path}", reference.number),
        repository_id=home.pk if home else None,
        number=reference.number if home else None,
    )


def _read(forge: Forge, repository: Repository, home: Repository, number: int) -> TicketFacts:
    if home.connection_id == repository.connection_id:
        return forge.ticket(home.ref, number)
    with forge_of(home.connection) as other:
        return other.ticket(home.ref, number)
