"""Parsing a CSV file of escapes."""

import re
from datetime import datetime
from statistics import mode

from reviewhub.escapes.adapters.dates import DateOrder, read_dates
from reviewhub.escapes.adapters.tables import (
    Sheet,
    SheetRow,
    UnreadableFile,
    decode,
    key,
    read_table,
    tidy,
)
from reviewhub.escapes.domain.escapes import EscapeFile, EscapeRow, RowProblem
from reviewhub.reviews.domain.findings import Severity

_PULL_WORDS = ("pull", "pull request", "pr", "merge request", "mr")
# When the bug was found is better than when its ticket was made, which is better than any date.
_DAY_WORDS = ("found", "discovered", "detected", "reported", "created", "creation", "opened")
HEADINGS = {
    "pull": [f"{word} {end}" for word in _PULL_WORDS for end in ("", "url", "link")],
    "found_on": [
        *(
            form.format(word)
            for word in _DAY_WORDS
            for form in ("{} on", "{}", "date {}", "{} date", "{} at", "{} time")
        ),
        "date",
    ],
    "title": ["title", "summary", "subject", "short description", "issue title", "name"],
    "severity": ["severity", "bug severity", "priority"],
    "link": ["link", "issue url", "issue link", "ticket url", "url"],
}
REQUIRED = ("pull", "found_on", "title")
# Every repeat of a heading is read in every row.
MAX_REPEATS = 100

_SEVERITY_WORDS = {
    Severity.BLOCKER: "blocker critical highest urgent showstopper p0 s0 s1 sev0 sev1",
    Severity.BUG: "bug high major medium moderate normal none nopriority p1 p2 s2 s3 sev2 sev3",
    Severity.NOTE: "note minor low lowest trivial cosmetic p3 p4 p5 s4 s5 sev4 sev5",
}
_SEVERITIES = {word: each for each, words in _SEVERITY_WORDS.items() for word in words.split()}
_PULL = re.compile(r"\S*(?:\w[#!]\d|/(?:pulls?|merge_requests)/\d)\S*")
_DATE = re.compile(r"\d{4}|\d[-/.]\w+[-/.]\d")
# Exports put this mark before text that a spreadsheet would take for a formula.
_TEXT_MARK = re.compile(r"^'(?=[-=+@])")


def read_escapes(
    content: bytes, *, now: datetime, encoding: str = "", order: DateOrder | None = None
) -> EscapeFile:
    """`now` is in the time zone whose days count."""
    decoded = decode(content, encoding)
    table = read_table(decoded.text, HEADINGS, REQUIRED)
    if not table.rows:
        raise UnreadableFile(f"There are no rows under the header in row {table.header.number}.")
    for name, positions in table.columns.items():
        if len(positions) > MAX_REPEATS:
            raise UnreadableFile(f"Over {MAX_REPEATS} columns are headed {name}. Keep one.")
    problems: list[RowProblem] = []
    fields = {}
    width = max(len(table.header.cells), mode(len(row.cells) for row in table.rows))
    for row in table.rows:
        if cause := _misalignment(row, table, width):
            problems.append(RowProblem(row.number, cause))
        else:
            fields[row.number] = {name: _value(name, row, table, problems) for name in HEADINGS}
    written = {number: each["found_on"] for number, each in fields.items() if each["found_on"]}
    dates = read_dates(written, order=order, now=now)
    rows = tuple(
        EscapeRow(
            number=number,
            pull=each["pull"],
            found_on=dates.by_row.get(number),
            title=_TEXT_MARK.sub("", each["title"]),
            severity=_severity(each["severity"], number, problems),
            link=each["link"],
        )
        for number, each in fields.items()
    )
    notes = filter(None, [decoded.note, *_column_notes(table), *dates.notes])
    return EscapeFile(rows, (*problems, *dates.problems), tuple(notes))


def _misalignment(row: SheetRow, table: Sheet, usual_width: int) -> str:
    """Why the row's cells may not be under their headings."""
    read = {position for positions in table.columns.values() for position in positions}
    unread = [at for at, cell in enumerate(row.cells) if at not in read and tidy(cell)]
    if unread and (unread[-1] >= len(table.header.cells) or len(row.cells) > usual_width):
        separator = table.separator.replace("\t", "tab")
        return f"It has more cells than the header. Put quotes around text with a “{separator}”."
    for at, cell in enumerate(row.cells):
        if "\n" in cell:
            # The rows that there would be, if its line breaks were the file's.
            first, *middle, last = (line.split(table.separator) for line in cell.split("\n"))
            ends = ([*row.cells[:at], *first], [*last, *row.cells[at + 1 :]])
            if any(_is_row(each, table) for each in middle) or all(_is_row(e, table) for e in ends):
                return "A quote is not closed, so a cell holds the next row too."
    return ""


def _is_row(cells: list[str], table: Sheet) -> bool:
    """Prose may name a pull, but not alone in the pull's column with a date in the date's."""
    pulls, days = (
        [tidy(cells[at]) for at in table.columns[name] if at < len(cells)]
        for name in ("pull", "found_on")
    )
    return any(map(_PULL.fullmatch, pulls)) and any(map(_DATE.search, days))


def _value(name: str, row: SheetRow, table: Sheet, problems: list[RowProblem]) -> str:
    cells = (tidy(row.cells[at]) for at in table.columns.get(name, ()) if at < len(row.cells))
    values = list(dict.fromkeys(filter(None, cells)))
    if len(values) > 1:
        both = f"“{values[0][:80]}” and “{values[1][:80]}”"
        problems.append(RowProblem(row.number, f"The columns for {name} differ: {both}. Keep one."))
    elif not values and name in REQUIRED:
        problems.append(RowProblem(row.number, f"The cell for {name} is empty."))
    return values[0] if values else ""


def _severity(text: str, row: int, problems: list[RowProblem]) -> Severity | None:
    if text in ("", "-") or key(text) == "na":
        return Severity.BUG
    # In "2 - High" or "P1: Critical" the word decides, since teams number their scales differently.
    words = re.sub(r"^(?:p|s|sev)? ?\d\W+(?=\w)", "", text, flags=re.IGNORECASE)
    if (severity := _SEVERITIES.get(key(words))) is None:
        cause = f"“{text[:80]}” is not a known severity. Write blocker, bug or note."
        problems.append(RowProblem(row, cause))
    return severity


def _column_notes(table: Sheet) -> list[str]:
    headings = [tidy(cell)[:80] for cell in table.header.cells]
    notes = [
        f"The column “{headings[positions[0]]}” is read as {name}."
        for name, positions in table.columns.items()
        if key(headings[positions[0]]) != key(name)
    ]
    read = {position for positions in table.columns.values() for position in positions}
    unread = list(dict.fromkeys(h for at, h in enumerate(headings) if h and at not in read))
    if unread:
        more = f" and {len(unread) - 10} more" if len(unread) > 10 else ""
        notes.append(f"Columns left out: {', '.join(unread[:10])}{more}.")
    if table.header.number > 1:
        notes.append(f"The header is row {table.header.number}; the rows above it are left out.")
    return notes
