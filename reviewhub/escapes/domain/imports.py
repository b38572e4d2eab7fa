"""A file of escapes, as it was understood."""

from dataclasses import dataclass
from datetime import date

from reviewhub.reviews.domain.findings import Severity


@dataclass(frozen=True)
class Problem:
    row: int
    cause: str
    needs_date_order: bool = False

    def __str__(self) -> str:
        return f"Row {self.row}: {self.cause}"


@dataclass(frozen=True)
class EscapeRow:
    """`number` is the row's in a spreadsheet. What could not be read is None, with a problem."""

    number: int
    pull: str
    found_on: date | None
    title: str
    severity: Severity | None
    link: str


@dataclass(frozen=True)
class EscapeFile:
    rows: tuple[EscapeRow, ...]
    problems: tuple[Problem, ...] = ()
    # Each choice that was made in reading it, for a person to check.
    notes: tuple[str, ...] = ()
