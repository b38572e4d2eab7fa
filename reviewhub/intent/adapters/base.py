"""The interface of tracker adapters, and helpers for converting their markup to Markdown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol
from urllib.parse import quote

from reviewhub.core.domain.forge_facts import TicketFacts
from reviewhub.core.domain.prose import MAX_CHARACTERS
from reviewhub.core.domain.text import storable
from reviewhub.intent.domain.intent import TrackerKind

_MARKUP = re.compile(r"[<*`\[\]\\|]|~(?=~)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#>]", re.M)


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
        return TicketFacts(storable(self.title), storable(self.markdown[:MAX_CHARACTERS]))


class TrackerAdapter(Protocol):
    def web_url(self) -> str:
        """Where people open its tickets. Raises unless the credentials are accepted."""

    def has_project(self, key: str) -> bool: ...

    def ticket(self, key: str) -> TrackerTicket | None:
        """None if it is not there, or is hidden from these credentials."""

    def close(self) -> None: ...


def literal(text: str) -> str:
    """Escapes with HTML entities: the checklist decodes those, but would show backslashes."""
    return _MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", text)


def link(label: str, url: str) -> str:
    if not url.lower().startswith(("http://", "https://", "mailto:")):
        return label
    return f"[{label}]({quote(url, safe=':/?#@!$&*+,;=%~', errors='replace')})"


def code(text: str) -> str:
    return literal(text) if "`" in text else f"`{text}`"


def code_block(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language if language.isalnum() else ''}\n{text}\n{fence}"


def quotation(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.splitlines())


def table(rows: Sequence[Sequence[str]]) -> str:
    if not (width := max(map(len, rows), default=0)):
        return ""
    head = [*rows[0], *[""] * (width - len(rows[0]))]
    lines = (head, ["---"] * width, *rows[1:])
    return "\n".join(f"| {' | '.join(' '.join(c.split()) for c in row)} |" for row in lines)
