"""Value types for escapes (bugs found after the merge) and their import files."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from reviewhub.reviews.domain.findings import Severity

LONGEST_TITLE = 300
LONGEST_LINK = 2000


class EscapeState(StrEnum):
    """Only a confirmed one counts."""

    SUGGESTED = "suggested"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"


class EscapeSource(StrEnum):
    BROWSER = "browser"
    API = "api"
    IMPORT = "import"
    REVERT = "revert"
    FIX = "fix"
    SECOND_CHECK = "second_check"


def sameness(title: str) -> str:
    """The key by which duplicate escapes of one pull are recognised."""
    return " ".join(title.casefold().split())


@dataclass(frozen=True)
class RowProblem:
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
    problems: tuple[RowProblem, ...] = ()
    # Each choice that was made in reading it, for a person to check.
    notes: tuple[str, ...] = ()
