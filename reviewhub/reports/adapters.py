"""Writing CSV that spreadsheets open correctly and safely."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

Value = str | int | float | None

# Without this mark, Excel reads UTF-8 in the system's own code page.
_BYTE_ORDER_MARK = "\ufeff"
_LINES_AT_ONCE = 500
# The second four are the full-width forms, which some spreadsheets also calculate.
_SIGN = "[=+\\-@\uff1d\uff0b\uff0d\uff20]"
# Where the list separator is a semicolon or a tab, a cell may also start after one.
_FORMULA = re.compile(rf"^(?=[\t\r\n]|\s*{_SIGN})|(?<=[;\t])(?= *\"?{_SIGN})")


def chunks(lines: Iterable[Iterable[Value]]) -> Iterator[bytes]:
    """The file piece by piece, so that a long one is never held whole."""
    yield _BYTE_ORDER_MARK.encode()
    remaining = iter(lines)
    while batch := list(islice(remaining, _LINES_AT_ONCE)):
        written = io.StringIO()
        csv.writer(written).writerows(map(_inert, line) for line in batch)
        yield written.getvalue().encode()


def _inert(value: Value) -> Value:
    """An apostrophe tells a spreadsheet that what follows is text."""
    return _FORMULA.sub("'", value) if isinstance(value, str) else value
