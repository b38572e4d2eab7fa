"""Finds the table in a saved file: its text, separator, header and rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from charset_normalizer import from_bytes

# An import is one transaction, and on SQLite every other write waits for it.
MAX_ROWS = 5000
LAST_HEADER_ROW = 100
SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t ]*(?:\r\n|\r|\n)', re.IGNORECASE)
_RULE = re.compile(r"[-=:\s]*|```\w*")
# The headings that each field may have. Of several in one file, the first listed is read.
Headings = Mapping[str, Sequence[str]]
LARGEST = 10 * 1024 * 1024
# What spreadsheets save in, commonest first.
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "utf_16_le": "UTF-16LE",
    "utf_16_be": "UTF-16BE",
    "cp1252": "Windows-1252",
    "mac_roman": "Mac-Roman",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
    "cp932": "CP932",
    "gb18030": "GB18030",
    "cp949": "CP949",
}
# Given more code pages, the library takes ordinary UTF-8 for one of them.
_GUESSED = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SAVE_AS_CSV = "Save the sheet as CSV, and import that."
_OTHER_FORMATS = {
    b"PK\x03\x04": f"This is a workbook (.xlsx, .ods) or a zip archive. {_SAVE_AS_CSV}",
    b"\xd0\xcf\x11\xe0": f"This is an Excel workbook (.xls). {_SAVE_AS_CSV}",
    b"%PDF": f"This is a PDF. {_SAVE_AS_CSV}",
    b"\x1f\x8b": "This file is compressed. Unpack it first.",
}
_WORD_BEYOND_ASCII = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f\s][^\s,;|\"]{0,20}")


@dataclass(frozen=True)
class SheetRow:
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    separator: str
    header: SheetRow
    # A heading may be repeated, so a field has a list of positions.
    columns: dict[str, list[int]]
    rows: list[SheetRow]


def read_table(text: str, headings: Headings, required: Collection[str]) -> Sheet:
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
    rows = list(islice(filled, MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise UnreadableFile(f"The file has more than {MAX_ROWS:,} rows. Split it.")
    return Sheet(separator, header, _columns(header, headings), rows)


def tidy(cell: str) -> str:
    """One line, with ordinary spaces, so that a cell reads the same however it was saved."""
    return " ".join(unicodedata.normalize("NFC", cell.replace("\u200b", "")).split())


def key(words: str) -> str:
    """Without case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", words).casefold())


class UnreadableFile(Exception):
    """The message names the cause and the fix."""


@dataclass(frozen=True)
class Decoded:
    text: str
    # Empty unless the encoding was guessed.
    note: str = ""


def decode(content: bytes, encoding: str = "") -> Decoded:
    if len(content) > LARGEST:
        raise UnreadableFile(
            f"The file is over {LARGEST // 2**20} MB. Export fewer columns, or split it."
        )
    for start, refusal in _OTHER_FORMATS.items():
        if content.startswith(start):
            raise UnreadableFile(refusal)
    decoded = _as_named(content, encoding) if encoding else _as_detected(content)
    if "\0" in decoded.text:
        raise UnreadableFile(f"This is not text: it holds a NUL character. {_SAVE_AS_CSV}")
    # Files that were joined have a byte order mark in the middle too.
    return Decoded(decoded.text.replace("\ufeff", ""), decoded.note)


def _keys(row: SheetRow) -> list[str]:
    return [key(cell) for cell in row.cells if cell]


def _find_header(
    text: str, separators: str, headings: Headings, required: Collection[str]
) -> tuple[str, SheetRow]:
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


def _columns(row: SheetRow, headings: Headings) -> dict[str, list[int]]:
    # Jira exports a team's own field as "Custom field (Name)".
    keys = [key(cell).removeprefix("customfield") for cell in row.cells]
    columns = {}
    for field, names in headings.items():
        if found := next((each for each in map(key, names) if each in keys), None):
            columns[field] = [position for position, each in enumerate(keys) if each == found]
    return columns


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[SheetRow]:
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if cells:
                yield SheetRow(number, cells)
    except csv.Error:
        if strict:
            raise UnreadableFile(
                f"Row {number + 1}: a quote is not closed where its cell ends, or the cell is over "
                f"{csv.field_size_limit():,} characters. Inside quotes, write a quote twice."
            ) from None


def _as_named(content: bytes, encoding: str) -> Decoded:
    try:
        return Decoded(content.decode(encoding))
    except LookupError:
        raise UnreadableFile(f"There is no encoding named “{encoding}”.") from None
    except UnicodeError:
        raise UnreadableFile(f"The file is not in the encoding {encoding}.") from None


def _as_detected(content: bytes) -> Decoded:
    best = from_bytes(content, cp_isolation=_GUESSED).best()
    if best is None:
        raise UnreadableFile(
            "This is not text in a usual encoding. Name its encoding, or save it as UTF-8 CSV."
        )
    text = str(best)
    if best.bom or best.encoding == "utf_8":
        return Decoded(text)
    words = ", ".join(list(dict.fromkeys(_WORD_BEYOND_ASCII.findall(text)))[:5])
    check = f" If these look wrong, name the encoding: {words}" if words else ""
    return Decoded(text, f"The encoding was guessed: {ENCODINGS[best.encoding]}.{check}")
