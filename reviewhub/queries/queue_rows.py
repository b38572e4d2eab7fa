"""The size of each section of the queue, and the rows of one page of it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet, Sum, TextField
from django.db.models.functions import Cast

from reviewhub.domain.stages import Stage
from reviewhub.models import Pull, QueueTally
from reviewhub.queries.prepared import prepared
from reviewhub.queries.queue import ORDERINGS, Filters, Section, by_tallied_columns, matching

_SECTION_OF: Mapping[str, Section] = {
    Stage.READY: Section.READY,
    Stage.WAITING_ON_AGENT: Section.WAITING,
    Stage.WAITING_ON_ENVIRONMENT: Section.WAITING,
    Stage.DONE: Section.DONE,
}


class Row(NamedTuple):
    """The columns of a pull that the queue shows."""

    id: int
    repository_id: int
    number: int
    title: str
    agent: str
    requester: str
    is_draft: bool
    is_drawn: bool
    tier: str
    score: float
    suite: str
    environment: str
    verdict: str
    verdict_reason: str
    stage: str
    stage_since: datetime
    effort_minutes: float
    needs_independence: bool
    opened_at: datetime
    # Not parsed, since the queue seldom meets a text that it has not summed up already.
    reasons_json: str


@dataclass(frozen=True, slots=True)
class OpenPulls:
    repository_ids: list[int]
    filters: Filters
    your_turn: list[int]

    def counts(self) -> dict[Section, int]:
        by_stage = Counter(dict(_by_stage(self.repository_ids, self.filters)))
        yours = dict(_by_stage_among(self.repository_ids, self.filters, self.your_turn))
        counts = dict.fromkeys(Section, 0) | {Section.YOURS: sum(yours.values())}
        for stage, count in (by_stage - Counter(yours)).items():
            counts[_SECTION_OF[stage]] += count
        return counts

    def rows(self, section: Section, part: range) -> list[Row]:
        found = _of_section(self.repository_ids, self.filters, self.your_turn, section, part)
        return list(map(Row._make, found))


def ended(pulls: QuerySet[Pull], part: slice) -> list[Row]:
    """Ended pulls are nobody's turn, so the latest come first."""
    return list(map(Row._make, _columns(pulls.order_by("-ended_at", "-id"))[part]))


@prepared
def _by_stage(repository_ids: list[int], filters: Filters) -> QuerySet[Any, tuple[str, int]]:
    if filters.search or filters.verdict:
        return matching(repository_ids, filters).values_list("stage").annotate(count=Count("*"))
    tallies = QueueTally.objects.filter(by_tallied_columns(repository_ids, filters))
    return tallies.values_list("stage").annotate(count=Sum("pulls"))


@prepared
def _by_stage_among(
    repository_ids: list[int], filters: Filters, pull_ids: list[int]
) -> QuerySet[Pull, tuple[str, int]]:
    pulls = matching(repository_ids, filters).filter(pk__in=pull_ids)
    return pulls.values_list("stage").annotate(count=Count("*"))


@prepared
def _of_section(
    repository_ids: list[int], filters: Filters, your_turn: list[int], section: Section, part: range
) -> QuerySet[Pull, tuple[Any, ...]]:
    pulls = matching(repository_ids, filters)
    if section is Section.YOURS:
        pulls = pulls.filter(pk__in=your_turn)
    else:
        pulls = pulls.filter(_in_section(section)).exclude(pk__in=your_turn)
    order = ORDERINGS[filters.order]
    # The ids come from an index alone, so only the rows shown are read from the table.
    shown = pulls.order_by(*order).values("pk")[part.start : part.stop]
    return _columns(Pull.objects.filter(pk__in=shown).order_by(*order))


def _in_section(section: Section) -> Q:
    stages = [stage for stage, its_section in _SECTION_OF.items() if its_section is section]
    if len(stages) == 1:
        return Q(stage=stages[0])
    # Given several stages, PostgreSQL sorts all their pulls instead of following an index.
    return ~Q(stage__in=[stage for stage in _SECTION_OF if stage not in stages])


def _columns(pulls: QuerySet[Pull]) -> QuerySet[Pull, tuple[Any, ...]]:
    return pulls.annotate(reasons_json=Cast("reasons", TextField())).values_list(*Row._fields)
