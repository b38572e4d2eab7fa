"""Withholding figures that cover too few people to be anonymous."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Any

from reviewhub.core.queries import access
from reviewhub.models import ApiToken, ReportEntry, User
from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.domain.report import Withheld
from reviewhub.reports.queries import entries
from reviewhub.reports.queries.filters import ReportFilters

_TIMES = Withheld.MEDIAN_TIME | Withheld.TOTAL_TIME


class Privacy:
    """Who else checked on each day of `filters`, and under each value of the column `by`.

    With `is_shared`, the viewer's role and own checks are ignored, since others will read it.
    """

    def __init__(
        self, viewer: access.Viewer, filters: ReportFilters, *, by: str, is_shared: bool = False
    ) -> None:
        self._is_token = isinstance(viewer, ApiToken)
        self._smallest = _smallest_pool_for_token() if self._is_token else access.SMALLEST_POOL
        self._others: dict[date, list[tuple[Any, str, int]]] = defaultdict(list)
        if access.may_see_everyones_figures(viewer) and not is_shared:
            return
        checks = entries.selected(viewer, filters).filter(
            figure__in=[Figure.CHECKS] if self._is_token else [Figure.CHECKS, Figure.OPEN_RATE],
            day__range=(filters.since, filters.until),
        )
        if isinstance(viewer, User) and not is_shared:
            # They know their own figures, and can take them from any total.
            checks = checks.exclude(reviewer=viewer)
        for day, *check in checks.values_list("day", by, "figure", "reviewer_id").distinct():
            self._others[day].append(tuple(check))

    def withheld(self, since: date, until: date, key: object = ...) -> Withheld:
        """Of those days, and of one value of the column if `key` is given."""
        pools = defaultdict(set)
        for value, figure, reviewer_id in self._between(since, until):
            if key in (..., value):
                pools[figure].add(reviewer_id)
        is_thin = any(len(pool) < self._smallest for pool in pools.values())
        if self._is_token:
            return _TIMES if is_thin else Withheld.NOTHING
        if is_thin:
            return _TIMES | Withheld.OPEN_RATE
        return Withheld.TOTAL_TIME if pools else Withheld.NOTHING

    def _between(self, since: date, until: date) -> Iterator[tuple[Any, str, int]]:
        for day, checks in self._others.items():
            if since <= day <= until:
                yield from checks


def _smallest_pool_for_token() -> int:
    """A token is never told who checked. It may pool everyone, however few."""
    reviewers = ReportEntry.objects.filter(figure=Figure.CHECKS).values("reviewer").distinct()
    return reviewers[: access.SMALLEST_POOL].count()
