"""Spans: the runs of days that tallies are rolled up by, so that any period is a few of them.

Days are ordinals. A span is one number: its first day, then a digit for its length.
"""

from collections.abc import Iterator

# By weekday, the lengths of the spans that start there, longest first.
_LENGTHS = ((7, 4, 2, 1), (1,), (2, 1), (1,), (3, 1), (1,), (1,))


def weekday(day: int) -> int:
    return (day - 1) % 7


def of_day(day: int) -> int:
    """Every span that starts earlier has a lower number."""
    return day * 10 + 1


def holding(day: int) -> Iterator[int]:
    for start in range(day - weekday(day), day + 1):
        yield from (start * 10 + n for n in _LENGTHS[weekday(start)] if day < start + n)


def covering(start: int, end: int) -> Iterator[int]:
    """Up to the day before `end`."""
    while start < end:
        length = next(n for n in _LENGTHS[weekday(start)] if start + n <= end)
        yield start * 10 + length
        start += length
