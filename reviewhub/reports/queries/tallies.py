"""Reading tallies: the stored ones where they are fine enough, else made from the entries."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from itertools import pairwise
from typing import Any

from django.db import models

from reviewhub.core.queries import access
from reviewhub.models import ReportTally
from reviewhub.reports.domain import spans
from reviewhub.reports.domain.figures import COUNTED_LATER, SCORED_FIGURES, Figure
from reviewhub.reports.domain.tallies import Sum, microseconds, whole_value
from reviewhub.reports.queries import entries
from reviewhub.reports.queries.filters import ReportFilters

# By the first day of a run of days, and by a column's value.
Sums = dict[tuple[date, Any], Sum]
# A span, the column's value, a figure, and then a `Tally`.
_Row = tuple[int, Any, str, str, int, int, int]


def read(
    viewer: access.Viewer,
    filters: ReportFilters,
    *,
    by: str,
    cuts: Collection[date] = (),
    unread: Collection[Figure] = (),
    ranked_since: date | None = None,
) -> Sums:
    """No run of days reaches across one of `cuts`, or `filters.last_mature_merge`.

    Runs before `ranked_since`, which is one of the cuts, may lack their tallies by score.
    It takes one statement, so a write made meanwhile cannot skew a rate.
    """
    since, end = filters.since.toordinal(), filters.until.toordinal() + 1
    edges = {since, end, filters.last_mature_merge.toordinal() + 1, *map(date.toordinal, cuts)}
    runs = list(pairwise(sorted(edge for edge in edges if since <= edge <= end)))
    is_fine = filters.agent or filters.checker or filters.mutation
    if is_fine or filters.reviewer_ids is not None or by not in ("tier", "repository_id"):
        run_of = {day: start for start, end in runs for day in range(start, end)}
        rows: Iterable[_Row] = _from_entries(viewer, filters, by, unread)
    else:
        covering = {start: list(spans.covering(start, end)) for start, end in runs}
        run_of = {span: start for start, each in covering.items() for span in each}
        rows = _stored(viewer, filters, by, covering.values(), unread, ranked_since)
    sums: dict[tuple[int, Any], Sum] = defaultdict(Sum)
    for row in rows:
        sums[run_of[row[0]], row[1]].tallies[row[2]].append(row[3:])
    for (start, _), each in sums.items():
        if start > filters.last_mature_merge.toordinal():
            each.too_recent |= {name: each.tallies.pop(name, []) for name in COUNTED_LATER}
    return {(date.fromordinal(start), key): each for (start, key), each in sums.items()}


def _stored(
    viewer: access.Viewer,
    filters: ReportFilters,
    by: str,
    runs: Collection[list[int]],
    unread: Collection[Figure],
    ranked_since: date | None,
) -> Iterable[_Row]:
    found = ReportTally.objects.filter(
        span__in=[span for run in runs for span in run],
        repository__in=entries.repositories(viewer, filters),
    )
    if unread:
        found = found.exclude(figure__in=unread)
    if ranked_since and (scored := set(SCORED_FIGURES) - set(unread)):
        found = found.exclude(figure__in=scored, span__lt=spans.of_day(ranked_since.toordinal()))
    if not filters.everyone:
        found = found.filter(is_agent_work=True)
    if filters.tier:
        found = found.filter(tier=filters.tier)
    # A run's spans are added up under the first of them.
    merged = (models.When(span__in=run, then=run[0]) for run in runs if len(run) > 1)
    found = found.annotate(run=models.Case(*merged, default="span"))
    grouped = found.values_list("run", by, "figure", "part", "value")
    return grouped.annotate(models.Sum("count"), models.Sum("check_microseconds"))


def _from_entries(
    viewer: access.Viewer, filters: ReportFilters, by: str, unread: Collection[Figure]
) -> Iterator[_Row]:
    """With a day's ordinal in place of the span."""
    chosen = entries.selected(viewer, filters).filter(
        figure__in=[each for each in Figure if each not in unread],
        day__range=(filters.since, filters.until),
    )
    rows = chosen.values_list("day", by, "figure", "part", "value").annotate(
        count=models.Count("*")
    )
    for day, key, figure, part, value, count in rows:
        micros = microseconds(figure, value) * count
        yield day.toordinal(), key, figure, part, whole_value(figure, value), count, micros
