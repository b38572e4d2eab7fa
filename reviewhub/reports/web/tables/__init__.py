"""Every table of the report, for the page and for its files."""

from collections.abc import Callable
from dataclasses import replace

from reviewhub.core.web.listing import PageAddress
from reviewhub.reports.domain.report import Report
from reviewhub.reports.queries.filters import ReportFilters
from reviewhub.reports.web.links import Links, download_link
from reviewhub.reports.web.tables import conclusions, splits, totals, weekly
from reviewhub.reports.web.tables.cells import Cell, Table
from reviewhub.reports.web.tables.measures import Source

__all__ = ["NAMES", "Cell", "Table", "Tables"]

_BUILDERS: dict[str, Callable[[Source], Table]] = {
    "summary": totals.summary,
    "catch_rate": weekly.catch_rate,
    "open_rate": weekly.open_rate,
    "grades": splits.grades,
    "minutes": weekly.minutes,
    "kinds": splits.kinds,
    "severities": splits.severities,
    "places": splits.places,
    "tests": splits.tests,
    "escapes": splits.escapes,
    "escapes_by_tier": splits.escapes_by_tier,
    "backlog": weekly.backlog,
    "ranking": splits.ranking,
    "tiers": totals.tiers,
    "groups": totals.groups,
    "spot_checks": totals.spot_checks,
    "advice": conclusions.advice,
    "hidden_bugs": conclusions.hidden_bugs,
}
NAMES = tuple(_BUILDERS)


class Tables:
    """Looked up by name. Each is built when it is first asked for."""

    def __init__(self, report: Report, filters: ReportFilters, address: PageAddress) -> None:
        self._source = Source(report, filters, Links(address))
        self._address = address
        self._built: dict[str, Table] = {}

    def __getitem__(self, name: str) -> Table:
        if name not in self._built:
            table = _BUILDERS[name](self._source)
            self._built[name] = replace(table, download=download_link(self._address, name))
        return self._built[name]
