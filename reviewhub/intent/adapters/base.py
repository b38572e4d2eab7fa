"""What every tracker adapter offers. Failures are the forges' errors."""

from dataclasses import dataclass, field
from typing import Protocol

from reviewhub.core.adapters.text import storable
from reviewhub.core.domain.forge_facts import TicketFacts
from reviewhub.core.domain.prose import MOST_CHARACTERS
from reviewhub.intent.domain.trackers import TrackerKind


@dataclass(frozen=True, slots=True)
class TrackerAccess:
    kind: TrackerKind
    web_url: str
    api_url: str
    email: str
    token: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class TrackerTicket:
    # Not the one asked for, if the ticket has moved to another project.
    key: str
    title: str
    markdown: str

    @property
    def facts(self) -> TicketFacts:
        return TicketFacts(storable(self.title), storable(self.markdown[:MOST_CHARACTERS]))


class TrackerAdapter(Protocol):
    def web_url(self) -> str:
        """Where people open its tickets. Raises unless the credentials are accepted."""

    def has_project(self, key: str) -> bool: ...

    def ticket(self, key: str) -> TrackerTicket | None:
        """None if it is not there, or is hidden from these credentials."""

    def close(self) -> None: ...
