"""Charts with one labelled line for each thing compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from django.utils.safestring import SafeString, mark_safe

from reviewhub.reports.domain.statistics import Rate
from reviewhub.reports.web import wording
from reviewhub.reports.web.charts.chart import Scale

_LINE = 44
_AXIS = 16


@dataclass(frozen=True, slots=True)
class Strip:
    name: str
    rate: Rate
    words: str
    link: str
    # A share to compare with, drawn as a tick.
    reference: float | None = None
    # Drawn grey.
    is_other: bool = False


def bars(label: str, strips: Sequence[Strip]) -> SafeString:
    """Parts of one whole."""
    shapes = [
        f'<rect class="track" y="22" width="100%" height="8" rx="2"/>'
        f'<rect class="{"bar other" if strip.is_other else "bar"}" y="22"'
        f' width="{strip.rate.value or 0:.2%}" height="8" rx="2"/>'
        for strip in strips
    ]
    return _framed(label, strips, shapes)


def intervals(label: str, strips: Sequence[Strip], scale: Scale) -> SafeString:
    ticks, y = scale.ticks, len(strips) * _LINE + 10
    anchors = ["start", *["middle"] * (len(ticks) - 2), "end"]
    axis = "".join(
        f'<text x="{place:.2%}" y="{y}" text-anchor="{anchor}">{words}</text>'
        for (place, words), anchor in zip(ticks, anchors, strict=True)
    )
    return _framed(label, strips, [_interval(strip, scale) for strip in strips], axis)


def _interval(strip: Strip, scale: Scale) -> str:
    rate = strip.rate
    shape = '<line class="rail" x2="100%" y1="26" y2="26"/>'
    if rate.value is None:
        return shape
    low, value, high = (f"{scale.place(each):.2%}" for each in (rate.low, rate.value, rate.high))
    shape += f'<line class="interval" x1="{low}" x2="{high}" y1="26" y2="26"/>'
    if strip.reference is not None:
        x = f"{scale.place(strip.reference):.2%}"
        shape += f'<line class="reference" x1="{x}" x2="{x}" y1="19" y2="33"/>'
    tone = "dot few" if rate.of < wording.SMALL_SAMPLE else "dot"
    return f'{shape}<circle class="{tone}" cx="{value}" cy="26" r="4"/>'


def _framed(label: str, strips: Sequence[Strip], shapes: list[str], axis: str = "") -> SafeString:
    lines = "".join(
        f'<a href="{escape(strip.link)}" transform="translate(0 {index * _LINE})">'
        f"<title>{escape(strip.name)}: {wording.in_full(strip.rate)}</title>"
        f'<rect class="target" width="100%" height="{_LINE - 8}"/>'
        f'<text y="14">{escape(strip.name)} </text>'
        f'<text class="value" x="100%" y="14">{escape(strip.words)}</text>{shape}</a>'
        for index, (strip, shape) in enumerate(zip(strips, shapes, strict=True))
    )
    height = len(strips) * _LINE + (_AXIS if axis else 0)
    return mark_safe(
        f'<svg class="strips" height="{height}" role="group" aria-label="{escape(label)}">'
        f'{lines}<g class="axes" aria-hidden="true">{axis}</g></svg>'
    )
