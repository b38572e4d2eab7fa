"""The rows behind each number, newest first."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from enum import StrEnum

from django.db.models import QuerySet

from reviewhub.core.queries import access, parameters
from reviewhub.models import Pull, ReportEntry, User
from reviewhub.reports.domain.figures import (
    COUNTED_LATER,
    ESCAPE_DAYS,
    HABITS,
    SCORED_FIGURES,
    Figure,
)
from reviewhub.reports.queries.entries import counted
from reviewhub.reports.queries.filters import ReportFilters, require_team_access

NAMES = ("figure", "part", "min_score", "merged", "without")

# The day comes first because it is in the index.
_NEWEST_FIRST = ("-day", "-at", "-pk")
_SHOWN = (
    *("part", "value", "at", "day", "tier", "agent"),
    *("pull__number", "pull__title", "repository__path", "reviewer__username"),
    *("finding__title", "escape__title", "waiver__reason", "waiver__lead__username"),
)


class Merged(StrEnum):
    """Left out, it means long enough ago for its escapes to be known."""

    RECENT = "recent"
    ANY = "any"


class Lacking(StrEnum):
    """The groupings that have a group for what lacks a value."""

    TIER = "tier"
    AGENT = "agent"
    CHECKER = "checker"
    MUTATION = "mutation"
    REVIEWER = "reviewer"
    TEAM = "team"


@dataclass(frozen=True, slots=True)
class Selection:
    figure: Figure
    # All, if there are none.
    parts: tuple[str, ...] = ()
    min_score: int | None = None
    merged: Merged | None = None
    without: Lacking | None = None


@dataclass(frozen=True, slots=True)
class EntryRow:
    # Only its number and title are loaded.
    pull: Pull
    repository: str
    tier: str
    agent: str
    at: datetime
    day: date
    part: str
    value: float
    # The title of a finding or an escape, or the reason for a waiver.
    detail: str
    # Empty where the viewer may not see figures about them.
    person: str


class _SelectionForm(parameters.ParameterForm):
    figure = parameters.choice(Figure, required=True)
    part = parameters.text()
    min_score = parameters.number(0, 100)
    merged = parameters.choice(Merged)
    without = parameters.choice(Lacking)


def parse_selection(params: Mapping[str, str]) -> Selection:
    """Raises ValueError with the cause."""
    given = _SelectionForm.read(params)
    parts = given.pop("part").lower().replace(",", " ").split()
    if given["min_score"] is not None and given["figure"] not in SCORED_FIGURES:
        raise ValueError(f"'min_score' goes only with {' and '.join(SCORED_FIGURES)}.")
    if given["merged"] and given["figure"] not in COUNTED_LATER:
        raise ValueError(f"'merged' goes only with {Figure.MERGES} and {Figure.ESCAPED_MERGES}.")
    return Selection(parts=tuple(dict.fromkeys(parts)), **given)


class Rows:
    def __init__(self, viewer: User, filters: ReportFilters, selection: Selection) -> None:
        """Raises ValueError with the cause."""
        if selection.without is Lacking.TEAM:
            require_team_access(viewer)
        self._viewer = viewer
        self._entries = _entries(viewer, filters, selection).filter(access.not_hidden(viewer))
        # Leaving the name out would hide nothing: a row's pull says who checked it.
        self.is_own = selection.figure in HABITS and not access.may_see_everyones_figures(viewer)
        if self.is_own:
            self._entries = self._entries.filter(reviewer=viewer)

    def count(self) -> int:
        return self._entries.count()

    def __getitem__(self, part: slice) -> list[EntryRow]:
        # The ids come first, so that only one page is joined to the other tables.
        ids = list(self._entries.order_by(*_NEWEST_FIRST).values_list("pk", flat=True)[part])
        return [self._row(entry) for entry in _in_full(ReportEntry.objects.filter(pk__in=ids))]

    def __iter__(self) -> Iterator[EntryRow]:
        return map(self._row, _in_full(self._entries).iterator())

    def _row(self, entry: ReportEntry) -> EntryRow:
        person = entry.waiver.lead if entry.waiver else entry.reviewer
        bug = entry.finding or entry.escape
        may_name = person and access.may_see_figures_about(self._viewer, person)
        return EntryRow(
            pull=entry.pull,
            repository=entry.repository.path,
            tier=entry.tier,
            agent=entry.agent,
            at=entry.at,
            day=entry.day,
            part=entry.part,
            value=entry.value,
            detail=bug.title if bug else entry.waiver.reason if entry.waiver else "",
            person=person.username if person and may_name else "",
        )


def _entries(
    viewer: access.Viewer, filters: ReportFilters, wanted: Selection
) -> QuerySet[ReportEntry]:
    if wanted.merged is Merged.RECENT:
        first = filters.last_mature_merge + timedelta(days=1)
        filters = replace(filters, since=max(filters.since, first))
    if wanted.merged:
        # Seen from that day, every merge of the period is old enough to count.
        filters = replace(filters, today=filters.until + timedelta(days=ESCAPE_DAYS))
    found = counted(viewer, filters, wanted.figure)
    if wanted.parts:
        found = found.filter(part__in=wanted.parts)
    if wanted.min_score:
        found = found.filter(value__gte=wanted.min_score)
    if wanted.without is Lacking.REVIEWER:
        return found.filter(reviewer=None)
    if wanted.without is Lacking.TEAM:
        return found.filter(reviewer__in=User.objects.filter(teams=None))
    return found.filter(**{wanted.without.value: ""}) if wanted.without else found


def _in_full(entries: QuerySet[ReportEntry]) -> QuerySet[ReportEntry]:
    joined = ("pull", "repository", "reviewer", "finding", "escape", "waiver__lead")
    return entries.select_related(*joined).only(*_SHOWN).order_by(*_NEWEST_FIRST)
