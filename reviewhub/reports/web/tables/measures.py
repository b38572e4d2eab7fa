"""Each figure as a cell, so that a number and its link are paired in one place."""

from dataclasses import dataclass

from reviewhub.reports.domain.figures import Caught, Figure
from reviewhub.reports.domain.report import CAUGHT, OPENED_GRADES, Figures, Report, Withheld
from reviewhub.reports.domain.statistics import Rate
from reviewhub.reports.queries.filters import ReportFilters
from reviewhub.reports.web import wording
from reviewhub.reports.web.links import Links
from reviewhub.reports.web.tables import cells
from reviewhub.reports.web.tables.cells import Cell


@dataclass(frozen=True, slots=True)
class Measures:
    figures: Figures
    links: Links
    tracks_escapes: bool

    def count(self, figure: Figure, *parts: str) -> Cell:
        if self.figures.withheld.covers(figure):
            return cells.WITHHELD
        return cells.count(self.figures.count(figure, *parts), self.links.to(figure, *parts))

    def rate(self, figure: Figure, *parts: str) -> Cell:
        if self.figures.withheld.covers(figure):
            return cells.WITHHELD
        found = self.figures.rate(figure, *parts)
        return cells.rate(found, self.links.to(figure, *parts), self.links.to(figure))

    def catch_rate(self) -> Cell:
        return self.rate(Figure.CATCH_RATE, *CAUGHT)

    def confirmed_catch_rate(self) -> Cell:
        return self.rate(Figure.CATCH_RATE, Caught.CONFIRMED)

    def open_rate(self) -> Cell:
        return self.rate(Figure.OPEN_RATE, *OPENED_GRADES)

    def median_minutes(self) -> Cell:
        return self._minutes(self.figures.median_minutes, Withheld.MEDIAN_TIME)

    def total_minutes(self) -> Cell:
        return self._minutes(self.figures.total_minutes, Withheld.TOTAL_TIME)

    def minutes_per_catch(self) -> Cell:
        return self._minutes(self.figures.minutes_per_catch, Withheld.TOTAL_TIME)

    def _minutes(self, minutes: float | None, kind: Withheld) -> Cell:
        if kind in self.figures.withheld:
            return cells.WITHHELD
        return cells.amount(minutes, self.links.to(Figure.CHECKS))

    def median_wait_hours(self) -> Cell:
        seconds = self.figures.median_wait_seconds
        hours = None if seconds is None else seconds / 3600
        return cells.amount(hours, self.links.to(Figure.FIRST_CHECKS))

    def escapes(self, *outcomes: str) -> Cell:
        return self.count(Figure.ESCAPES, *outcomes) if self.tracks_escapes else cells.NOT_TRACKED

    def escaped_so_far(self, outcome: str) -> Cell:
        if not self.tracks_escapes:
            return cells.NOT_TRACKED
        rows = self.links.but(merged="recent").to(Figure.ESCAPED_MERGES, outcome)
        return cells.count(self.figures.escape_rate_so_far(outcome).count, rows)

    def escape_rate(self, *outcomes: str) -> Cell:
        if not self.tracks_escapes:
            return cells.NOT_TRACKED
        escaped, merged = Figure.ESCAPED_MERGES, Figure.MERGES
        so_far = self.figures.escape_rate_so_far(*outcomes)
        if so_far.of and not self.figures.count(merged, *outcomes):
            # It has no value, so a spreadsheet never takes it for the final rate.
            rows = self.links.but(merged="recent").to(escaped, *outcomes)
            return Cell(f"{wording.fraction(so_far)} so far", None, rows)
        return cells.rate(
            Rate(self.figures.count(escaped, *outcomes), self.figures.count(merged, *outcomes)),
            self.links.to(escaped, *outcomes),
            self.links.to(merged, *outcomes),
        )


class Source:
    """A report, with the links of each of its periods and groups."""

    def __init__(self, report: Report, filters: ReportFilters, links: Links) -> None:
        self.report = report
        self.filters = filters
        self.links = links
        self.whole = self.measures(report.figures, links)
        self.weeks = [
            (
                Cell(f"{week.since.day} {week.since:%b %Y}", week.since.isoformat()),
                self.measures(week.figures, links.but(since=week.since, until=week.until)),
            )
            for week in report.weeks
        ]

    def measures(self, figures: Figures, links: Links) -> Measures:
        return Measures(figures, links, self.report.tracks_escapes)
