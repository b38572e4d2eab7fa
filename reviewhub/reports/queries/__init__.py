"""The report's figures, and the rows behind each."""

from reviewhub.reports.queries.figures import report, summary
from reviewhub.reports.queries.filters import parse_filters

__all__ = ["parse_filters", "report", "summary"]
