"""A column of dates. dateutil would guess at 03/04/2026, so each order is tried in turn."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, timezone
from enum import StrEnum

from dateutil import parser

from reviewhub.escapes.domain.escapes import RowProblem


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"

    @property
    def label(self) -> str:
        return "/".join({"d": "day", "m": "month", "y": "year"}[letter] for letter in self)


_LONGEST = 80
# Spreadsheets count days from here.
_SERIAL_ZERO = date(1899, 12, 30)
_SERIAL = re.compile(r"([3-6]\d{4})(?:[.,]\d+)?")
# Three numbers in an order that the cell does not show.
_NUMBERS = re.compile(r"(?<![\w:/.-])(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"\D*(?:\d{4}|\d{8})(?!\d)")
# Use only the offset: dateutil reads GMT+1 the POSIX way, as an hour behind.
_ZONE_NAME = re.compile(r"(?:GMT|UTC)(?=[+-])|(?<=[+-]\d{4}) [A-Z]+$| \(.*\)$")


class _Words(parser.parserinfo):
    JUMP = [*parser.parserinfo.JUMP, "年", "月", "日"]


@dataclass
class DateColumn:
    by_row: dict[int, date] = field(default_factory=dict)
    problems: list[RowProblem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Cell:
    row: int
    text: str
    readings: dict[DateOrder, date]
    # The separator, if the field order is ambiguous. Only dates with the same one can resolve it.
    mark: str = ""
    # Given only with a time zone.
    moment: time | None = None


def read_dates(texts: Mapping[int, str], *, order: DateOrder | None, now: datetime) -> DateColumn:
    """`texts` is by row. A time with a zone falls on the day that it is in the zone of `now`."""
    column = DateColumn()
    alike = defaultdict(list)
    for row, text in texts.items():
        try:
            cell = _read(row, text, order, now.date())
            alike[cell.mark].append(cell)
        except ValueError:
            cause = f"“{text[:_LONGEST]}” is not a date that can be read. Write it as YYYY-MM-DD."
            column.problems.append(RowProblem(row, cause))
    for cells in alike.values():
        _settle(cells, order, now, column)
    return column


def _settle(cells: list[_Cell], order: DateOrder | None, now: datetime, column: DateColumn) -> None:
    orders = [order] if order else [o for o in DateOrder if all(o in c.readings for c in cells)]
    if not order and len(orders) == 1:
        telling = min(cells, key=lambda cell: len(cell.readings))
        column.notes.append(
            f"Dates are read as {orders[0].label}, as “{telling.text}” in row {telling.row} shows."
        )
    for cell in cells:
        days = {cell.readings[each] for each in orders if each in cell.readings}
        if len(days) != 1:
            cause = _ambiguity(cell, days, order)
            column.problems.append(RowProblem(cell.row, cause, needs_date_order=bool(days)))
            continue
        day = column.by_row[cell.row] = days.pop()
        # Trackers write a plain date as its midnight, which must not slip to the day before.
        if cell.moment and cell.moment.replace(tzinfo=None) != time.min:
            column.by_row[cell.row] = (
                datetime.combine(day, cell.moment).astimezone(now.tzinfo).date()
            )


def _ambiguity(cell: _Cell, days: set[date], order: DateOrder | None) -> str:
    if order:
        return f"“{cell.text}” is not a date in the order {order.label}."
    if days:
        choices = " or ".join(f"{day.day} {day:%B %Y}" for day in sorted(days))
        return f"“{cell.text}” is ambiguous: {choices}. Give the date order, or write YYYY-MM-DD."
    fits = " or ".join(each.label for each in cell.readings)
    return f"“{cell.text}” can be {fits}, but the file mixes orders. Write it as YYYY-MM-DD."


def _read(row: int, text: str, order: DateOrder | None, today: date) -> _Cell:
    if len(text) > _LONGEST:
        raise ValueError
    words = _ZONE_NAME.sub("", text.upper().removeprefix("'"))
    if serial := _SERIAL.fullmatch(words):
        day = _SERIAL_ZERO + timedelta(days=int(serial[1]))
        return _Cell(row, text, dict.fromkeys(DateOrder, day))
    if numbers := _NUMBERS.search(words):
        readings, mark = _readings(words, numbers, order, today), numbers[2]
    else:
        readings, mark = dict.fromkeys(DateOrder, _parse(words, DateOrder.MDY)), ""
        if not _YEAR_FIRST.match(words) and _parse(words, DateOrder.DMY) not in readings.values():
            raise ValueError
    if not readings:
        raise ValueError
    moment = next(iter(readings.values())).timetz()
    days = {each: reading.date() for each, reading in readings.items()}
    return _Cell(row, text, days, mark, moment if moment.tzinfo else None)


def _readings(
    words: str, numbers: re.Match[str], order: DateOrder | None, today: date
) -> dict[DateOrder, datetime]:
    first, _, second, third = numbers.groups()
    written = {DateOrder.DMY: (second, first), DateOrder.MDY: (first, second)}
    # Unless that order was chosen, a leading two-digit year must be this year or last year.
    if len(third) == 2 and (today.year % 100 - int(first) in (0, 1) or order is DateOrder.YMD):
        written[DateOrder.YMD] = (second, third)
    words = words.replace(numbers[0], f"{first}/{second}/{third}")
    readings = {}
    for each, (month, day) in written.items():
        with suppress(ValueError):
            found = _parse(words, each)
            # dateutil changes to another order when the one asked for does not fit.
            if (found.month, found.day) == (int(month), int(day)):
                readings[each] = found
    return readings


def _parse(words: str, order: DateOrder) -> datetime:
    info = _Words(dayfirst=order is DateOrder.DMY, yearfirst=order is DateOrder.YMD)
    try:
        # What a cell leaves out comes from the default, and so differs between the two.
        found, again = (
            parser.parse(words, info, default=default, tzinfos=_zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 28))  # noqa: DTZ001
        )
    except ArithmeticError:
        raise ValueError from None
    if found != again or not 1970 <= found.year < 2100:
        raise ValueError
    return found


def _zone(name: str | None, offset: int | None) -> timezone | None:
    """A name such as IST stands for several zones."""
    if name and offset is None:
        raise ValueError
    return None if offset is None else timezone(timedelta(seconds=offset))
