"""A chart, ready for its card, and axes that end on round numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from django.utils.safestring import SafeString

# `rows_link`, with the page's address given.
LinkBuilder = Callable[..., str]
_MAX_STEPS = 4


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


@dataclass(frozen=True, slots=True)
class Scale:
    step: float
    steps: int
    is_share: bool = False

    def place(self, value: float) -> float:
        """From 0 at the origin to 1 at the last tick."""
        return value / (self.step * self.steps)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Each is a place and its label."""
        values = (self.step * index for index in range(self.steps + 1))
        return [
            (self.place(value), f"{value * 100:g}%" if self.is_share else f"{value:,.10g}")
            for value in values
        ]


def of_amounts(most: float, *, least_step: float = 1) -> Scale:
    wanted = max(most / _MAX_STEPS, least_step)
    power = 10.0 ** math.floor(math.log10(wanted))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= wanted)
    return Scale(step, max(1, math.ceil(most / step)))


def of_shares(most: float) -> Scale:
    if most > 0.8:
        return Scale(0.25, 4, is_share=True)
    percents = of_amounts(most * 100)
    return Scale(percents.step / 100, percents.steps, is_share=True)
