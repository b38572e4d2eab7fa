"""The size of each section of the queue, and the rows of one page of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, QuerySet, Sum, TextField
from django.db.models.functions import Cast

from reviewhub.domain.stages import Stage
from reviewhub.models import Pull, QueueTally
from reviewhub.queries.prepared import prepared
from reviewhub.queries.queue import ORDERINGS, Filters, Section, by_tallied_columns, matching

# Consecutive positions in a section.
Run = tuple[Section, range]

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
    authors_json: str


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

    def rows(self, *runs: Run) -> dict[Section, list[Row]]:
        """Read at one moment, so a pull that is moving cannot show in two sections."""
        found = _of_runs(self.repository_ids, self.filters, self.your_turn, runs) if runs else []
        by_section: dict[Section, list[Row]] = {section: [] for section, _ in runs}
        for row in map(Row._make, found):
            section = Section.YOURS if row.id in self.your_turn else _SECTION_OF[row.stage]
            by_section[section].append(row)
        return by_section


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
def _of_runs(
    repository_ids: list[int], filters: Filters, your_turn: list[int], runs: tuple[Run, ...]
) -> QuerySet[Pull, tuple[Any, ...]]:
    """The ids come from an index, so few but the rows shown are read from the table."""
    pulls, order = matching(repository_ids, filters), ORDERINGS[filters.order]
    shown = [
        _candidates(pulls, your_turn, section, order, part.stop).order_by(*order)[
            part.start : part.stop
        ]
        for section, part in runs
    ]
    return _columns(_any_of(shown).order_by(*order))


def _candidates(
    pulls: QuerySet[Pull], your_turn: list[int], section: Section, order: Sequence[str], most: int
) -> QuerySet[Pull]:
    """They include the first `most` of the section."""
    if section is Section.YOURS:
        return pulls.filter(pk__in=your_turn)
    stages = [stage for stage, its_section in _SECTION_OF.items() if its_section is section]
    by_stage = [pulls.filter(stage=stage).exclude(pk__in=your_turn) for stage in stages]
    if len(by_stage) == 1:
        return by_stage[0]
    # Asked for several stages at once, PostgreSQL would sort all their pulls.
    return _any_of([each.order_by(*order)[:most] for each in by_stage])


def _any_of(slices: Sequence[QuerySet[Pull]]) -> QuerySet[Pull]:
    # SQLite allows no LIMIT directly in a part of a UNION.
    first, *rest = (Pull.objects.filter(pk__in=each.values("pk")).values("pk") for each in slices)
    return Pull.objects.filter(pk__in=first.union(*rest, all=True) if rest else first)


def _columns(pulls: QuerySet[Pull]) -> QuerySet[Pull, tuple[Any, ...]]:
    return pulls.annotate(
        reasons_json=Cast("reasons", TextField()), authors_json=Cast("commit_authors", TextField())
    ).values_list(*Row._fields)
