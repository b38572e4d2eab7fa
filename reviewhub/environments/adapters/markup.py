"""The links and tables of a comment, whether written in Markdown or in HTML."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from html.parser import HTMLParser

from reviewhub.core.domain import prose
from reviewhub.core.domain.forge_facts import RunState
from reviewhub.environments.domain.environments import EnvironmentState

LONGEST_TEXT = 65_536
RUN_STATES = {
    RunState.PASSED: EnvironmentState.READY,
    RunState.RUNNING: EnvironmentState.BUILDING,
    RunState.FAILED: EnvironmentState.FAILED,
}

_MARKDOWN = prose.parser().enable("table")
_BARE_URL = re.compile(r"https?://[^\s<>]+")
_COMMIT = re.compile(r"\b[0-9a-f]{7,64}\b")


@dataclass(slots=True)
class MarkupLink:
    url: str
    label: str = ""


@dataclass(slots=True)
class MarkupPassage:
    text: str = ""
    links: list[MarkupLink] = field(default_factory=list)

    @property
    def urls(self) -> list[str]:
        bare = [url.rstrip(".,)") for url in _BARE_URL.findall(self.text)]
        return [link.url for link in self.links] or bare

    @property
    def url(self) -> str:
        return next(iter(self.urls), "")

    @property
    def sha(self) -> str:
        return found[0] if (found := _COMMIT.search(self.text)) else ""

    def labelled(self, label: str) -> str:
        return next((each.url for each in self.links if words(each.label) == words(label)), "")


class Markup(HTMLParser):
    """Quotations are left out, since they are someone else's words."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.whole = MarkupPassage()
        self._tables: list[list[list[MarkupPassage]]] = []
        self._cell: MarkupPassage | None = None
        self._link: MarkupLink | None = None
        self._quotes = 0
        try:
            self.feed(_MARKDOWN.render(text[:LONGEST_TEXT]))
        except AssertionError:
            # The parser's answer to a malformed declaration.
            self._tables.clear()

    def beside(self, label: str) -> MarkupPassage:
        """The cell to the right of the first with this label."""
        rows = (row for table in self._tables for row in table if len(row) > 1)
        return next((row[1] for row in rows if words(row[0].text) == label), MarkupPassage())

    def records(self) -> list[dict[str, MarkupPassage]]:
        """The rows of every table, by the words of their columns' headings."""
        records: list[dict[str, MarkupPassage]] = []
        for head, *rows in filter(None, self._tables):
            headings = [words(cell.text) for cell in head]
            records += (dict(zip(headings, row, strict=False)) for row in rows)
        return records

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._quotes += tag == "blockquote"
        if self._quotes:
            return
        if tag == "table":
            self._tables.append([])
        elif tag == "tr" and self._tables:
            self._tables[-1].append([])
        elif tag in ("td", "th") and self._tables and self._tables[-1]:
            self._cell = MarkupPassage()
            self._tables[-1][-1].append(self._cell)
        elif tag == "br":
            self.handle_data("\n")
        elif tag == "a":
            self._link = MarkupLink((dict(attrs).get("href") or "").strip())
            for passage in filter(None, (self.whole, self._cell)):
                passage.links.append(self._link)

    def handle_endtag(self, tag: str) -> None:
        if tag == "blockquote":
            self._quotes = max(self._quotes - 1, 0)
        elif tag in ("td", "th"):
            self._cell = None
        elif tag == "a":
            self._link = None

    def handle_data(self, data: str) -> None:
        if self._quotes:
            return
        for passage in filter(None, (self.whole, self._cell)):
            passage.text += data
        if self._link:
            self._link.label += data


def words(text: str) -> str:
    """In lower case, without emoji or punctuation."""
    return " ".join(re.findall(r"\w+", text.lower()))


def state_in(text: str, phrases: Mapping[str, EnvironmentState]) -> EnvironmentState:
    """The state of the first phrase found. With none, the host is still building."""
    said = f" {words(text)} "
    states = (state for phrase, state in phrases.items() if f" {phrase} " in said)
    return next(states, EnvironmentState.BUILDING)
