"""Charts with time along the bottom."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from html import escape

from django.utils.safestring import SafeString, mark_safe

from reviewhub.reports.domain.statistics import Rate
from reviewhub.reports.web.charts import chart
from reviewhub.reports.web.charts.chart import Scale
from reviewhub.reports.web.wording import SMALL_SAMPLE

_TOP, _BASE, _HEIGHT = 8, 168, 192
# A share of the chart's width, so that a one-week period does not draw one huge bar.
_WIDEST_SLOT = 100 / 8


@dataclass(frozen=True, slots=True)
class ChartPoint:
    # Shown on hover, and read out.
    words: str
    link: str
    value: float = 0
    rate: Rate | None = None


def intervals(
    label: str, days: Sequence[date], marks: Sequence[ChartPoint | None], whole: Rate
) -> SafeString:
    """A dot and its interval for each day's mark, over a line at the rate of the `whole`."""
    scale = chart.of_shares(max(mark.rate.high for mark in marks if mark and mark.rate))
    slot = 100 / len(days)
    level = _y(scale, whole.value or 0)
    shapes = [f'<line class="whole" x2="100%" y1="{level}" y2="{level}"/>']
    for index, mark in enumerate(marks):
        if mark is None or (rate := mark.rate) is None:
            continue
        x = f"{slot * (index + 0.5):.2f}%"
        tone = "dot few" if rate.of < SMALL_SAMPLE else "dot"
        shape = (
            f'<line class="interval" x1="{x}" x2="{x}"'
            f' y1="{_y(scale, rate.low)}" y2="{_y(scale, rate.high)}"/>'
            f'<circle class="{tone}" cx="{x}" cy="{_y(scale, rate.value or 0)}" r="4"/>'
        )
        shapes.append(_linked(mark, slot * index, slot, shape))
    return _framed(label, days, scale, shapes)


def bars(
    label: str, days: Sequence[date], *series: Sequence[ChartPoint | None], least_step: float = 1
) -> SafeString:
    """One or two series, side by side."""
    most = max(mark.value for marks in series for mark in marks if mark)
    scale = chart.of_amounts(most, least_step=least_step)
    slot = 100 / len(days)
    width = min(slot, _WIDEST_SLOT) * 0.7 / len(series)
    shapes = []
    for place, marks in enumerate(series):
        tone = "bar" if place == len(series) - 1 else "bar other"
        for index, mark in enumerate(marks):
            if mark is None:
                continue
            left = slot * (index + 0.5) + width * (place - len(series) / 2)
            top = min(_y(scale, mark.value), _BASE - 1)
            shape = (
                f'<rect class="{tone}" x="{left:.2f}%" y="{top}" width="{width:.2f}%"'
                f' height="{_BASE - top}"/>'
            )
            shapes.append(_linked(mark, left, width, shape))
    return _framed(label, days, scale, shapes)


def _y(scale: Scale, value: float) -> int:
    return round(_BASE - scale.place(value) * (_BASE - _TOP))


def _linked(mark: ChartPoint, left: float, width: float, shape: str) -> str:
    # The chart's table has the same links, so the keyboard need not stop at every mark.
    return (
        f'<a href="{escape(mark.link)}" tabindex="-1"><title>{escape(mark.words)}</title>'
        f'<rect class="target" x="{left:.2f}%" width="{width:.2f}%" height="{_BASE}"/>{shape}</a>'
    )


def _framed(label: str, days: Sequence[date], scale: Scale, shapes: list[str]) -> SafeString:
    axes = []
    for place, words in scale.ticks:
        y = round(_BASE - place * (_BASE - _TOP))
        axes.append(f'<line x2="100%" y1="{y}" y2="{y}"/><text x="-8" y="{y + 4}">{words}</text>')
    is_long = (days[-1] - days[0]).days > 366
    every = -(-len(days) // (4 if is_long else 6))
    # Half a step is kept free at each end, so that no label leaves the chart.
    margin = (every - 1) // 2
    for index in range(margin, len(days) - margin, every):
        day = days[index]
        words = f"{day:%b %Y}" if is_long else f"{day.day} {day:%b}"
        x = 100 * (index + 0.5) / len(days)
        axes.append(f'<text class="day" x="{x:.2f}%" y="{_HEIGHT - 5}">{words}</text>')
    return mark_safe(
        f'<svg class="columns" height="{_HEIGHT}" role="group" aria-label="{escape(label)}">'
        f'<g class="axes" aria-hidden="true">{"".join(axes)}</g>{"".join(shapes)}</svg>'
    )
