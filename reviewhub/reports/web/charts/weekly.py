from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import dropwhile

from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.domain.report import CAUGHT, OPENED_GRADES, Report, Week
from reviewhub.reports.domain.statistics import Rate
from reviewhub.reports.web import wording
from reviewhub.reports.web.charts import columns
from reviewhub.reports.web.charts.chart import Chart, Drawing, LinkBuilder
from reviewhub.reports.web.charts.columns import ChartPoint

# A year of weeks, with a part of one at each end. More would not fit a phone.
MAX_MARKS = 54
_MARKS_WHEN_JOINED = 26


@dataclass(frozen=True, slots=True)
class _Span:
    weeks: Sequence[Week]

    @property
    def since(self) -> date:
        return self.weeks[0].since

    def count(self, figure: Figure, *parts: str) -> int:
        return sum(week.figures.count(figure, *parts) for week in self.weeks)

    def mark(
        self,
        link: LinkBuilder,
        figure: Figure,
        words: str,
        value: float = 0,
        rate: Rate | None = None,
    ) -> ChartPoint:
        until = self.weeks[-1].until
        rows = link(figure, since=str(self.since), until=str(until))
        return ChartPoint(f"{wording.days(self.since, until)}: {words}", rows, value, rate)


def catch_rate(report: Report, link: LinkBuilder) -> Chart:
    return _rate(
        report,
        link,
        Figure.CATCH_RATE,
        CAUGHT,
        title="Catch rate by week",
        meaning="Pulls in which a person found a bug that the green suite missed. Checked pulls are"
        " the riskier ones.",
        if_empty="No pull was first checked on a green suite in this period.",
    )


def open_rate(report: Report, link: LinkBuilder) -> Chart:
    return _rate(
        report,
        link,
        Figure.OPEN_RATE,
        OPENED_GRADES,
        title="Open rate by week",
        meaning="Sign-offs that came after a visit, of those with an environment on offer.",
        if_empty="Nobody signed off with an environment on offer in this period.",
    )


def minutes(report: Report, link: LinkBuilder) -> Chart:
    """Medians cannot be joined, so a long period keeps a bar for each week."""
    title = "Minutes per check"
    marks: list[ChartPoint | None] = []
    weeks = _shown(report.weeks)
    for week in weeks:
        if (median := week.figures.median_minutes) is None:
            marks.append(None)
            continue
        words = f"median {wording.minutes(median)}, {wording.counted(week.figures.checks, 'check')}"
        marks.append(_Span([week]).mark(link, Figure.CHECKS, words, median))
    days = [week.since for week in weeks]
    return Chart(
        title,
        "Each week's median: time on the review page and in the environment.",
        [Drawing(columns.bars(title, days, marks, least_step=0.1))] if any(marks) else [],
        "No check was submitted in this period.",
    )


def backlog(report: Report, link: LinkBuilder) -> Chart:
    title = "Backlog in and out"
    spans = _spans(_shown(report.weeks))
    sides = {Figure.BACKLOG_IN: "came to need a check", Figure.BACKLOG_OUT: "cleared"}
    series = [
        [
            span.mark(link, figure, f"{count:,} {words}", count)
            if (count := span.count(figure))
            else None
            for span in spans
        ]
        for figure, words in sides.items()
    ]
    days = [span.since for span in spans]
    return Chart(
        title,
        f"Pulls that came to need a check, against pulls cleared.{_joined(spans)}",
        [Drawing(columns.bars(title, days, *series))] if any(map(any, series)) else [],
        "No pull came to need a check or was cleared in this period.",
        legend=(("other", "Came in"), ("bar", "Cleared")),
    )


def _rate(
    report: Report,
    link: LinkBuilder,
    figure: Figure,
    hits: Sequence[str],
    *,
    title: str,
    meaning: str,
    if_empty: str,
) -> Chart:
    spans = _spans(_shown(report.weeks))
    marks: list[ChartPoint | None] = []
    for span in spans:
        rate = Rate(span.count(figure, *hits), span.count(figure))
        marks.append(span.mark(link, figure, wording.in_full(rate), rate=rate) if rate.of else None)
    days = [span.since for span in spans]
    whole = report.figures.rate(figure, *hits)
    return Chart(
        title,
        meaning + _joined(spans),
        [Drawing(columns.intervals(title, days, marks, whole))] if any(marks) else [],
        if_empty,
        legend=(
            ("interval", "95% interval"),
            ("few", f"Under {wording.SMALL_SAMPLE} cases"),
            ("whole", "Whole period"),
        ),
    )


def _shown(weeks: Sequence[Week]) -> Sequence[Week]:
    """A long period starts with its first record, or empty years would squeeze the rest."""
    if len(weeks) <= MAX_MARKS:
        return weeks
    return list(dropwhile(lambda week: week.figures.is_empty, weeks))


def _spans(weeks: Sequence[Week]) -> list[_Span]:
    size = 1 if len(weeks) <= MAX_MARKS else -(-len(weeks) // _MARKS_WHEN_JOINED)
    return [_Span(weeks[start : start + size]) for start in range(0, len(weeks), size)]


def _joined(spans: list[_Span]) -> str:
    size = len(spans[0].weeks) if spans else 1
    return f" Each mark joins up to {size} weeks." if size > 1 else ""
