"""Keeping the tallies equal to the entries. The caller holds the lock of each repository."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from reviewhub.domain import spans
from reviewhub.domain.tallies import Difference, Tally
from reviewhub.models import ReportTally

_KEY = ("span", "repository_id", "is_agent_work", "tier")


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
    """A negative count takes entries away."""
    differences: dict[tuple[int, int, bool, str], Difference] = defaultdict(Difference)
    for (day, repository_id, agent, tier, figure, part, value), count in counts.items():
        for span in spans.holding(day.toordinal()) if count else ():
            differences[span, repository_id, bool(agent), tier].add(figure, part, value, count)
    if not differences:
        return
    near = ReportTally.objects.filter(
        span__in={key[0] for key in differences}, repository__in={key[1] for key in differences}
    )
    held = {row[:4]: row[4:] for row in near.values_list(*_KEY, "pk", *Tally._fields)}
    kept, emptied = [], []
    for key, difference in differences.items():
        pk, *stored = held.get(key, (None,))
        tally = difference.applied_to(Tally(*stored))
        if tally.counts:
            kept.append(ReportTally(**dict(zip(_KEY, key, strict=True)), **tally._asdict()))
        elif pk:
            emptied.append(pk)
    if emptied:
        ReportTally.objects.filter(pk__in=emptied).delete()
    ReportTally.objects.bulk_create(
        kept, batch_size=500, update_conflicts=True, unique_fields=_KEY, update_fields=Tally._fields
    )
