"""The size of each section of the queue, and the rows of one page of it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, QuerySet

from reviewhub.gate.domain.stages import Stage
from reviewhub.models import Pull
from reviewhub.queue.queries.queue import ORDERINGS, QueueFilters, Section, matching

# Consecutive positions in a section.
Run = tuple[Section, range]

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
    effort_minutes: float
    needs_independence: bool
    opened_at: datetime
    reasons: list[dict[str, Any]]
    commit_authors: list[str]


@dataclass(frozen=True, slots=True)
class OpenPulls:
    repository_ids: list[int]
    filters: QueueFilters
    your_turn: list[int]

    def counts(self) -> dict[Section, int]:
        by_stage = Counter(dict(self._matching().values_list("stage").annotate(Count("pk"))))
        yours = Counter(
            self._matching().filter(pk__in=self.your_turn).values_list("stage", flat=True)
        )
        counts = dict.fromkeys(Section, 0) | {Section.YOURS: yours.total()}
        for stage, count in (by_stage - yours).items():
            counts[_SECTION_OF[stage]] += count
        return counts

    def rows(self, *runs: Run) -> dict[Section, list[QueueRow]]:
        """Read at one moment, so a pull that is moving cannot show in two sections."""
        by_section: dict[Section, list[QueueRow]] = {section: [] for section, _ in runs}
        # The ids come from an index, so only the rows shown are read from the table.
        order, parts = ORDERINGS[self.filters.order], []
        for section, part in runs:
            ids = self._in(section).order_by(*order).values("pk")[part.start : part.stop]
            # Wrapped, since SQLite allows no LIMIT in the parts of a union.
            parts.append(Pull.objects.filter(pk__in=ids).values("pk"))
        if not parts:
            return by_section
        # With OR in place of a union, PostgreSQL would scan the whole table.
        shown = parts[0].union(*parts[1:], all=True)
        for row in _rows(Pull.objects.filter(pk__in=shown).order_by(*order)):
            section = Section.YOURS if row.id in self.your_turn else _SECTION_OF[row.stage]
            by_section[section].append(row)
        return by_section

    def _matching(self) -> QuerySet[Pull]:
        return matching(self.repository_ids, self.filters)

    def _in(self, section: Section) -> QuerySet[Pull]:
        if section is Section.YOURS:
            return self._matching().filter(pk__in=self.your_turn)
        stages = [stage for stage, its_section in _SECTION_OF.items() if its_section is section]
        return self._matching().filter(stage__in=stages).exclude(pk__in=self.your_turn)


def ended(pulls: QuerySet[Pull], part: slice) -> list[QueueRow]:
    """Ended pulls are nobody's turn, so the latest come first."""
    return _rows(pulls.order_by("-ended_at", "-id")[part])


def _rows(pulls: QuerySet[Pull]) -> list[QueueRow]:
    return [QueueRow(*values) for values in pulls.values_list(*QueueRow._fields)]
