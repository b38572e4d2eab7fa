"""The size of each section of the queue, and the rows of one page of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet

from reviewhub.gate.domain.stages import Stage
from reviewhub.models import Pull
from reviewhub.queue.queries.queue import ORDERINGS, QueueFilters, Section, matching

# Consecutive positions in a section.
SectionSlice = tuple[Section, range]

_SECTION_OF: Mapping[str, Section] = {
    Stage.READY: Section.READY,
    Stage.WAITING_ON_AGENT: Section.WAITING,
    Stage.WAITING_ON_ENVIRONMENT: Section.WAITING,
    Stage.DONE: Section.DONE,
}


class QueueRow(NamedTuple):
    """The columns of a pull that the queue shows."""

    id: int
    repository_id: int
    number: int
    title: str
    state: str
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
    replay_standing: str
    effort_minutes: float
    needs_independence: bool
    opened_at: datetime
    reasons: list[dict[str, Any]]
    commit_authors: list[str]


@dataclass(frozen=True)
class OpenPulls:
    repository_ids: list[int]
    filters: QueueFilters
    your_turn: list[int]

    def counts(self) -> dict[Section, int]:
        yours = Count("pk", filter=Q(pk__in=self.your_turn))
        by_stage = self._matching.values_list("stage").annotate(all=Count("pk"), yours=yours)
        counts = dict.fromkeys(Section, 0)
        for stage, count, own in by_stage:
            counts[Section.YOURS] += own
            counts[_SECTION_OF[stage]] += count - own
        return counts

    def rows(self, *runs: SectionSlice) -> dict[Section, list[QueueRow]]:
        """Read at one moment, so a pull that is moving cannot show in two sections."""
        by_section: dict[Section, list[QueueRow]] = {section: [] for section in Section}
        # The ids come from an index, so only the rows shown are read from the table.
        ids = [pk for section, part in runs for pk in self._ids(section, part)]
        for row in _rows(self._in_order.filter(pk__in=ids)):
            section = Section.YOURS if row.id in self.your_turn else _SECTION_OF[row.stage]
            by_section[section].append(row)
        for section, part in runs:
            if section is Section.YOURS:
                by_section[section] = by_section[section][part.start : part.stop]
        return {section: by_section[section] for section, _ in runs}

    @cached_property
    def _matching(self) -> QuerySet[Pull]:
        return matching(self.repository_ids, self.filters)

    @cached_property
    def _in_order(self) -> QuerySet[Pull]:
        return self._matching.order_by(*ORDERINGS[self.filters.order])

    @cached_property
    def _others(self) -> QuerySet[Pull, int]:
        return self._in_order.exclude(pk__in=self.your_turn).values_list("pk", flat=True)

    def _ids(self, section: Section, part: range) -> list[int]:
        """One person's turn is short, so all of it is read, and cut afterwards."""
        if section is Section.YOURS:
            return self.your_turn
        stages = [stage for stage, its_section in _SECTION_OF.items() if its_section is section]
        return list(self._others.filter(stage__in=stages)[part.start : part.stop])


def ended(pulls: QuerySet[Pull], part: slice) -> list[QueueRow]:
    """Ended pulls are nobody's turn, so the latest come first."""
    return _rows(pulls.order_by("-ended_at", "-id")[part])


def _rows(pulls: QuerySet[Pull]) -> list[QueueRow]:
    return [QueueRow(*values) for values in pulls.values_list(*QueueRow._fields)]
