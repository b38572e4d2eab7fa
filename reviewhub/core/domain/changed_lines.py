"""A file's added and removed lines, with their numbers and within limits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

MAX_LINES = 5_000
LONGEST_LINE = 2_000


class ChangedLine(NamedTuple):
    is_added: bool
    # In the new file if added, in the old one if removed; 0 if unknown.
    number: int
    text: str


ChangedLines = tuple[ChangedLine, ...]


@dataclass(frozen=True, slots=True)
class Quote:
    """A changed line, shortened and with its secrets masked. It is never posted or sent."""

    path: str
    line: int
    text: str
    is_removed: bool = False
    # Empty for a line that an admin's pattern found.
    topic: str = ""


@dataclass(frozen=True, slots=True)
class Hunks:
    # The added and removed lines, with their signs.
    lines: tuple[str, ...] = ()
    # Of the added lines, in the new file.
    numbers: tuple[int, ...] = ()
    # Of the removed lines, in the old file.
    old_numbers: tuple[int, ...] = ()


def read_hunks(hunks: str) -> Hunks:
    """Those of one file. Raises UnidiffParseError."""
    lines: list[str] = []
    numbers: list[int] = []
    old_numbers: list[int] = []
    follows_change = False
    file = PatchSet(f"--- a/file\n+++ b/file\n{hunks}")[0]
    if hunks and not file:
        raise UnidiffParseError("No hunk was found.")
    for hunk in file:
        for line in hunk:
            is_change = line.is_added or line.is_removed
            # "No newline at end of file" is part of the change only when its line is.
            if is_change or (follows_change and line.line_type == "\\"):
                lines.append(line.line_type + line.value.removesuffix("\n"))
            if line.is_added and line.target_line_no:
                numbers.append(line.target_line_no)
            if line.is_removed and line.source_line_no:
                old_numbers.append(line.source_line_no)
            follows_change = is_change
    return Hunks(tuple(lines), tuple(numbers), tuple(old_numbers))


def number_lines(
    signed: Sequence[str], numbers: Iterable[int], old_numbers: Iterable[int]
) -> tuple[ChangedLines, bool]:
    """The lines that are within the limits, and whether anything was left out."""
    next_numbers = {"+": iter(numbers), "-": iter(old_numbers)}
    # A byte order mark would hide how a file's first line starts.
    changed = [
        line[0] + line[1:].removeprefix("\ufeff").removesuffix("\r")
        for line in signed
        if line.startswith(("+", "-"))
    ]
    kept = tuple(
        ChangedLine(line[0] == "+", next(next_numbers[line[0]], 0), line[1 : LONGEST_LINE + 1])
        for line in changed[:MAX_LINES]
    )
    return kept, len(changed) > MAX_LINES or any(len(x) > LONGEST_LINE + 1 for x in changed)
