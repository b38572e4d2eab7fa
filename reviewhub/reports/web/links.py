"""Addresses of the rows behind a number, and of a table's file."""

from functools import lru_cache
from urllib.parse import quote_plus

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from reviewhub.core.web.listing import PageAddress
from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.domain.sentences import Counted, Sentence
from reviewhub.reports.queries.filters import NAMES

# Spelled out, since a report has hundreds of links and reverse() is slow.
REPORT = "/reports/"
ROWS = "/reports/rows/"
ROWS_FILE = "/reports/rows.csv"

_SELECTING = frozenset(NAMES) - {"group"}
_quoted = lru_cache(maxsize=1024)(quote_plus)


class Links:
    """The lists under one set of filters, which are encoded once."""

    __slots__ = ("_params", "_query")

    def __init__(self, address: PageAddress, **overrides: object) -> None:
        params = {name: value for name, value in address.params.items() if name in _SELECTING}
        params.update((name, str(value)) for name, value in overrides.items())
        if "since" in params:
            params.pop("weeks", None)
        self._params = params
        self._query = "".join([f"&{name}={_quoted(text)}" for name, text in params.items() if text])

    def to(self, figure: Figure, *parts: str) -> str:
        chosen = f"&part={','.join(parts)}" if parts else ""
        return f"{ROWS}?figure={figure}{chosen}{self._query}"

    def but(self, **overrides: object) -> "Links":
        return Links(PageAddress(ROWS, self._params), **overrides)

    def within(self, grouping: str, key: str) -> "Links":
        """An empty key stands for what is in no group."""
        return self.but(**{grouping: key}) if key else self.but(without=grouping)


def rows_link(address: PageAddress, figure: Figure, *parts: str, **overrides: object) -> str:
    """Overrides: filters, `min_score`, `merged` (recent or any), `without` (a grouping)."""
    return Links(address, **overrides).to(figure, *parts)


def link_to(counted: Counted, address: PageAddress) -> str:
    return rows_link(address, counted.figure, *counted.parts, merged=counted.merged)


def linked(sentence: Sentence, address: PageAddress) -> SafeString:
    def html(piece: str | Counted) -> str:
        if isinstance(piece, str):
            return escape(piece)
        return format_html('<a href="{}">{}</a>', link_to(piece, address), piece.text)

    return SafeString("".join(map(html, sentence)))


def policy_link(page: str, override: str) -> str:
    """A page of the policy's settings, for the repository whose override is in force, if any."""
    return str(
        PageAddress(f"/settings/policy/{page}/", {"repository": override} if override else {})
    )


def download_link(address: PageAddress, table: str) -> str:
    pairs = [f"{name}={_quoted(text)}" for name, text in address.params.items() if name in NAMES]
    path = f"{REPORT}download/{table.replace('_', '-')}.csv"
    return f"{path}?{'&'.join(pairs)}" if pairs else path
