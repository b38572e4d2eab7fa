"""Who may read a pull's tickets, which were edited, and which one a person means."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F, QuerySet, prefetch_related_objects

from reviewhub.core.queries import access
from reviewhub.core.queries.repositories import connected
from reviewhub.intent.domain.references import closing_references
from reviewhub.models import Pull, Repository, Ticket, TicketEdit


@dataclass(frozen=True, slots=True)
class ViewedTicket:
    ticket: Ticket
    has_access: bool

    @property
    def is_readable(self) -> bool:
        return self.has_access and self.ticket.is_read

    @property
    def is_named(self) -> bool:
        return self.has_access or self.ticket.is_closing

    @property
    def may_correct(self) -> bool:
        """A viewer may not remove or replace a ticket that they cannot read."""
        return self.has_access or (self.ticket.is_closing and not self.ticket.is_read)


def for_viewer(viewer: access.Viewer, pull: Pull) -> list[ViewedTicket]:
    tickets = list(Ticket.objects.filter(pull=pull.pk).order_by("pk"))
    corrected = [ticket for ticket in tickets if ticket.linked_at or ticket.dismissed_at]
    prefetch_related_objects(corrected, "linked_by", "dismissed_by")
    visible = _visible_homes(viewer, pull, tickets)
    readable = set()
    if any(ticket.tracker_id for ticket in tickets):
        readable = set(access.trackers(viewer).values_list("pk", flat=True))
    return [
        ViewedTicket(ticket, ticket.repository_id in visible or ticket.tracker_id in readable)
        for ticket in tickets
    ]


def edits_after_sign_offs(pull: Pull) -> QuerySet[TicketEdit]:
    """An edit that was taken back is left out."""
    edits = TicketEdit.objects.filter(ticket__pull=pull)
    return edits.exclude(title=F("ticket__title"), body=F("ticket__body")).order_by("pk")


def find_home(viewer: access.Viewer, pull: Pull, text: str) -> tuple[Repository, int] | None:
    """The repository and number that a reference or address names, if the viewer may see it."""
    own = pull.repository
    homes = connected().filter(pk__in=access.repositories(viewer))
    forges = {own.connection.web_url}
    if "://" in text:
        forges = set(homes.values_list("connection__web_url", flat=True))
    closing = f"Closes #{text}" if text.isdecimal() else f"Closes {text}"
    for web_url in forges:
        for named in closing_references(closing, repository_path=own.path, web_urls=[web_url]):
            on_forge = homes.filter(connection__web_url=web_url)
            if home := on_forge.filter(path__iexact=named.repository_path).first():
                return home, named.number
    return None


def _visible_homes(viewer: access.Viewer, pull: Pull, tickets: Sequence[Ticket]) -> set[int]:
    if all(ticket.repository_id in (None, pull.repository_id) for ticket in tickets):
        return {pull.repository_id}
    return set(access.repositories(viewer).values_list("pk", flat=True))
