"""Keeping the roll-up tallies in sync with the report entries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count

from reviewhub.core.actions import locks
from reviewhub.models import ReportEntry, ReportTally
from reviewhub.reports.domain import spans, tallies

_KEY = ("span", "tier", "figure", "part", "value", "repository_id", "is_agent_work")
_TOTALS = ("count", "check_microseconds")


class Tallied(NamedTuple):
    """The columns of an entry that its tallies depend on."""

    day: date
    repository_id: int
    agent: str
    tier: str
    figure: str
    part: str
    value: float


def add(counts: Mapping[Tallied, int]) -> None:
    """A negative count takes entries away. The caller holds the lock of each repository."""
    totals = _totals(each for each in counts.items() if each[1])
    if not totals:
        return
    near = ReportTally.objects.filter(
        span__in={key[0] for key in totals},
        tier__in={key[1] for key in totals},
        figure__in={key[2] for key in totals},
        repository__in={key[5] for key in totals},
    )
    for *key, count, microseconds in near.values_list(*_KEY, *_TOTALS):
        if total := totals.get(tuple(key)):
            total[0] += count
            total[1] += microseconds
    ReportTally.objects.bulk_create(
        _rows(ReportTally, totals),
        batch_size=500,
        update_conflicts=True,
        unique_fields=_KEY,
        update_fields=_TOTALS,
    )
    if not all(count for count, _ in totals.values()):
        near.filter(count=0).delete()


@transaction.atomic
def rebuild(*, repository_id: int) -> None:
    locks.repository(repository_id)
    replace_tallies(repository_id, entry_model=ReportEntry, tally_model=ReportTally)


def replace_tallies(repository_id: int, *, entry_model: Any, tally_model: Any) -> None:
    """A migration passes its own models, so this may use only the columns that they have."""
    entries = entry_model.objects.filter(repository=repository_id)
    rows = entries.values_list(*Tallied._fields).annotate(count=Count("*")).iterator()
    totals = _totals((Tallied(*columns), count) for *columns, count in rows)
    tally_model.objects.filter(repository=repository_id).delete()
    tally_model.objects.bulk_create(_rows(tally_model, totals), batch_size=500)


def _totals(counts: Iterable[tuple[Tallied, int]]) -> dict[tuple[Any, ...], list[int]]:
    """The values of `_TOTALS`, by those of `_KEY`."""
    totals: dict[tuple[Any, ...], list[int]] = defaultdict(lambda: [0, 0])
    for (day, repository_id, agent, tier, figure, part, value), count in counts:
        whole = tallies.whole_value(figure, value)
        for span in spans.holding(day.toordinal()):
            total = totals[span, tier, figure, part, whole, repository_id, bool(agent)]
            total[0] += count
            total[1] += tallies.microseconds(figure, value) * count
    return totals


def _rows(model: Any, totals: Mapping[tuple[Any, ...], list[int]]) -> list[ReportTally]:
    return [
        model(**dict(zip(_KEY + _TOTALS, (*key, *total), strict=True)))
        for key, total in totals.items()
    ]
