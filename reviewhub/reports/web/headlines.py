"""The main figures, against the period before."""

from dataclasses import dataclass, replace

from reviewhub.reports.domain.answers import LEADS_ONLY
from reviewhub.reports.domain.figures import ESCAPE_DAYS, Figure
from reviewhub.reports.domain.report import Figures, Report, Withheld
from reviewhub.reports.domain.statistics import Rate
from reviewhub.reports.web import wording
from reviewhub.reports.web.charts.chart import LinkBuilder


@dataclass(frozen=True, slots=True)
class Reading:
    # Words alone, with no link, where there is nothing to count.
    value: str
    link: str = ""
    detail: str = ""
    interval: str = ""


@dataclass(frozen=True, slots=True)
class Headline:
    name: str
    now: Reading
    before: Reading | None
    change: str = ""


_NO_DATA = Reading("No data")
_WITHHELD = Reading(LEADS_ONLY)


def headlines(report: Report, link: LinkBuilder, link_before: LinkBuilder) -> list[Headline]:
    now, before = report.figures, report.before

    def compared(name: str, figure: Figure, rate: Rate, earlier: Rate, noun: str) -> Headline:
        then = Reading(wording.in_full(earlier), link_before(figure)) if earlier.of else None
        return Headline(name, _of_rate(rate, noun, link(figure)), then, _change(rate, earlier))

    scope = f"merges {ESCAPE_DAYS} or more days old"
    escapes = compared("Escape rate", Figure.MERGES, now.escape_rate(), before.escape_rate(), scope)
    if not report.tracks_escapes:
        escapes = Headline(
            escapes.name, Reading("Not tracked", "", "No escape is confirmed."), None
        )
    elif not now.escape_rate().of and (so_far := now.escape_rate_so_far()).of:
        rows, why = link(Figure.MERGES, merged="recent"), f"merges under {ESCAPE_DAYS} days old"
        reading = Reading(f"{wording.fraction(so_far)} so far", rows, why)
        escapes = Headline(escapes.name, reading, escapes.before)
    opening = compared("Open rate", Figure.OPEN_RATE, now.open_rate, before.open_rate, "sign-offs")
    if Withheld.OPEN_RATE in now.withheld:
        opening = replace(opening, now=_WITHHELD)
    if Withheld.OPEN_RATE in before.withheld:
        opening = replace(opening, before=_WITHHELD)
    then = _of_median(before, link_before)
    return [
        compared(
            "Catch rate", Figure.CATCH_RATE, now.catch_rate, before.catch_rate, "checked pulls"
        ),
        opening,
        Headline("Median check", _of_median(now, link), None if then is _NO_DATA else then),
        escapes,
    ]


def _of_rate(rate: Rate, noun: str, link: str) -> Reading:
    if rate.value is None:
        return _NO_DATA
    share, likely = wording.percent(rate.value), f"95% interval {wording.interval(rate)}%"
    if rate.of < wording.SMALL_SAMPLE:
        return Reading(wording.fraction(rate), link, f"{share} of {noun}", likely)
    return Reading(share, link, f"{wording.fraction(rate)} {noun}", likely)


def _of_median(figures: Figures, link: LinkBuilder) -> Reading:
    if Withheld.MEDIAN_TIME in figures.withheld:
        return _WITHHELD
    if figures.median_minutes is None:
        return _NO_DATA
    checks = wording.counted(figures.checks, "submitted check")
    return Reading(wording.minutes(figures.median_minutes), link(Figure.CHECKS), checks)


def _change(now: Rate, before: Rate) -> str:
    """A direction only where the intervals are apart, so that chance is not read as a trend."""
    if not (now.of and before.of):
        return ""
    if now.low > before.high:
        return "Higher"
    return "Lower" if now.high < before.low else "No clear change"
