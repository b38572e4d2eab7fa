"""Finds the table in a text: its separator, its header and its rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from reviewhub.escapes.adapters.errors import UnreadableFile

# An import is one transaction, and on SQLite every other write waits for it.
MOST_ROWS = 5000
LAST_HEADER_ROW = 100
SEPARATORS = ",;\t|"

_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t ]*(?:\r\n|\r|\n)', re.IGNORECASE)
_RULE = re.compile(r"[-=:\s]*|```\w*")

# The headings that each field may have. Of several in one file, the first listed is read.
Headings = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Row:
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    separator: str
    header: Row
    # A heading may be repeated, so a field has a list of positions.
    columns: dict[str, list[int]]
    rows: list[Row]


def read_table(text: str, headings: Headings, required: Collection[str]) -> Table:
    if not text.strip():
        raise UnreadableFile("The file is empty.")
    separators = SEPARATORS
    if declared := _SEPARATOR_LINE.match(text):
        # Excel hides this line, so it has no row number.
        text, separators = text[declared.end() :], declared[1]
    separator, header = _find_header(text, separators, headings, required)
    heading_keys = _keys(header)
    filled = (
        row
        for row in _rows(text, separator, strict=True)
        if row.number > header.number
        and not _RULE.fullmatch("".join(row.cells))
        and _keys(row) != heading_keys
    )
    rows = list(islice(filled, MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise UnreadableFile(f"The file has more than {MOST_ROWS:,} rows. Split it.")
    return Table(separator, header, _columns(header, headings), rows)


def tidy(cell: str) -> str:
    """One line, with ordinary spaces, so that a cell reads the same however it was saved."""
    return " ".join(unicodedata.normalize("NFC", cell.replace("\u200b", "")).split())


def key(words: str) -> str:
    """Without case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", words).casefold())


def _keys(row: Row) -> list[str]:
    return [key(cell) for cell in row.cells if cell]


def _find_header(
    text: str, separators: str, headings: Headings, required: Collection[str]
) -> tuple[str, Row]:
    """The right separator is the one under which some row names every required column."""
    nearest, missing = None, list(required)
    for separator in separators:
        for row in islice(_rows(text, separator, strict=False), LAST_HEADER_ROW):
            columns = _columns(row, headings)
            lacking = [field for field in required if field not in columns]
            if not lacking:
                return separator, row
            if len(lacking) < len(missing):
                nearest, missing = row, lacking
    if nearest is None:
        raise UnreadableFile(f"No header was found. Add a row that names {', '.join(required)}.")
    raise UnreadableFile(
        f"Row {nearest.number} looks like the header, but has no column {' or '.join(missing)}. "
        "Add it, or rename the column that holds it."
    )


def _columns(row: Row, headings: Headings) -> dict[str, list[int]]:
    # Jira exports a team's own field as "Custom field (Name)".
    keys = [key(cell).removeprefix("customfield") for cell in row.cells]
    columns = {}
    for field, names in headings.items():
        if found := next((each for each in map(key, names) if each in keys), None):
            columns[field] = [position for position, each in enumerate(keys) if each == found]
    return columns


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[Row]:
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if cells:
                yield Row(number, cells)
    except csv.Error:
        if strict:
            raise UnreadableFile(
                f"Row {number + 1}: a quote is not closed where its cell ends, or the cell is over "
                f"{csv.field_size_limit():,} characters. Inside quotes, write a quote twice."
            ) from None
