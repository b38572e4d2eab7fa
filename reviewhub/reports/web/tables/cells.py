"""A table as data, which both the page and its file are made from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from reviewhub.reports.domain.answers import LEADS_ONLY
from reviewhub.reports.domain.statistics import Rate

Value = str | int | float | None


@dataclass(frozen=True, slots=True)
class Cell:
    # Of a rate, only its count: `words` has all of it.
    text: str
    value: Value = None
    link: str = ""
    rate: Rate | None = None
    # The rows of a rate's denominator.
    of_link: str = ""
    is_numeric: bool = True

    @property
    def words(self) -> str:
        if self.rate is None:
            return self.text
        return f"{self.text} of {self.rate.of:,}, {share(self.rate)}"

    @property
    def is_placeholder(self) -> bool:
        return self.value is None or self is WITHHELD

    @property
    def denominator(self) -> str:
        return f"{self.rate.of:,}" if self.rate else ""

    @property
    def percentage(self) -> str:
        return share(self.rate) if self.rate else ""


class ColumnType(Enum):
    TEXT = auto()
    NUMBERS = auto()
    # Plain numbers may stand among them.
    RATES = auto()


@dataclass(frozen=True, slots=True)
class Column:
    label: str
    holds: ColumnType = ColumnType.NUMBERS

    @property
    def is_numeric(self) -> bool:
        return self.holds is not ColumnType.TEXT


NO_DATA = Cell("No data")
NOT_TRACKED = Cell("Not tracked", "not tracked")
WITHHELD = Cell(LEADS_ONLY, LEADS_ONLY.lower())
_RATE_FIELDS = ("of", "percent", "95% low", "95% high")


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    columns: Sequence[Column]
    # The first cell of each names the row.
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    download: str = ""

    def lines(self) -> Iterator[list[Value]]:
        """For a spreadsheet: the header first, and each part of a rate in a column of its own."""
        header: list[Value] = []
        for column in self.columns:
            header.append(column.label)
            if column.holds is ColumnType.RATES:
                header += [f"{column.label}: {field}" for field in _RATE_FIELDS]
        yield header
        for row in self.rows:
            line: list[Value] = []
            for column, cell in zip(self.columns, row, strict=True):
                line.append(round(cell.value, 2) if isinstance(cell.value, float) else cell.value)
                if column.holds is ColumnType.RATES:
                    line += _rate_fields(cell.rate)
            yield line


def text(words: str) -> Cell:
    return Cell(words, words, is_numeric=False)


def count(number: int, link: str) -> Cell:
    return Cell(f"{number:,}", number, link)


def amount(number: float | None, link: str) -> Cell:
    if number is None:
        return NO_DATA
    return Cell(f"{number:,.2f}".rstrip("0").rstrip("."), number, link)


def rate(found: Rate, link: str, of_link: str) -> Cell:
    return Cell(f"{found.count:,}", found.count, link, found, of_link) if found.of else NO_DATA


def share(found: Rate) -> str:
    return f"{found.value or 0:.1%} ({found.low * 100:.1f} to {found.high * 100:.1f})"


def _rate_fields(found: Rate | None) -> list[Value]:
    if found is None:
        return [None] * len(_RATE_FIELDS)
    shares = (found.value or 0.0, found.low, found.high)
    return [found.of, *(round(part * 100, 1) for part in shares)]
