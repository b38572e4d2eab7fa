"""The report's figures, and the rows behind each."""

from reviewhub.reports.queries.figures import report, summary
from reviewhub.reports.queries.filters import ReportFilters as Filters
from reviewhub.reports.queries.filters import parse_filters

__all__ = ["Filters", "parse_filters", "report", "summary"]
