"""A chart, ready for its card."""

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.safestring import SafeString

# `rows_link`, with the page's address given.
Link = Callable[..., str]


@dataclass(frozen=True, slots=True)
class Drawing:
    svg: SafeString
    # Where a chart has several.
    name: str = ""


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    meaning: str
    # Empty if there is nothing to draw.
    drawings: list[Drawing]
    if_empty: str
    # Each is a sign that the stylesheet draws, and what it stands for.
    legend: tuple[tuple[str, str], ...] = ()
