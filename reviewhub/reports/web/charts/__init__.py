"""Every chart of the report."""

from collections.abc import Callable
from dataclasses import replace

from reviewhub.reports.domain.answers import LEADS_ONLY
from reviewhub.reports.domain.report import Report, Withheld
from reviewhub.reports.queries.filters import ReportFilters
from reviewhub.reports.web.charts import splits, weekly
from reviewhub.reports.web.charts.chart import Chart, LinkBuilder

_BUILDERS: dict[str, Callable[[Report, LinkBuilder], Chart]] = {
    "catch_rate": weekly.catch_rate,
    "kinds": splits.kinds,
    "severities": splits.severities,
    "places": splits.places,
    "open_rate": weekly.open_rate,
    "grades": splits.grades,
    "minutes": weekly.minutes,
    "backlog": weekly.backlog,
    "escapes": splits.escapes,
    "ranking": splits.riskiest,
}


class Charts:
    """Looked up by name, so that a tab draws only its own."""

    def __init__(self, report: Report, filters: ReportFilters, link: LinkBuilder) -> None:
        self._report, self._filters, self._link = report, filters, link

    def __getitem__(self, name: str) -> Chart:
        report, filters = self._report, self._filters
        chart = _BUILDERS[name](report, self._link)
        if name in ("backlog", "ranking") and (filters.reviewer_ids is not None or filters.checker):
            why = "Clear the reviewer, team and independence filters to see it."
            return replace(chart, if_empty=f"This has no reviewer. {why}")
        is_thin = any(Withheld.OPEN_RATE in week.figures.withheld for week in report.weeks)
        if name in ("open_rate", "minutes") and is_thin:
            why = "Only leads see a week in which few other people checked."
            return replace(chart, meaning=f"{chart.meaning} {why}", if_empty=LEADS_ONLY)
        if name == "grades" and Withheld.OPEN_RATE in report.figures.withheld:
            return replace(chart, if_empty=LEADS_ONLY)
        return chart
