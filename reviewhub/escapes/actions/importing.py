"""Importing a file of escapes, atomically."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import StrEnum

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, hooks, locks, outbox
from reviewhub.core.actions.errors import NotAllowed, Refused
from reviewhub.core.queries import access, site
from reviewhub.escapes.actions.escapes import describe
from reviewhub.escapes.domain.escapes import (
    EscapeFile,
    EscapeRow,
    EscapeSource,
    EscapeState,
    RowProblem,
    sameness,
)
from reviewhub.escapes.queries import escapes
from reviewhub.models import Escape, Pull, User
from reviewhub.reviews.domain.findings import Severity


class Effect(StrEnum):
    NEW = "new"
    CONFIRMS = "confirming a suggestion"
    KNOWN = "already recorded"
    DISMISSED = "dismissed earlier"
    REPEAT = "repeating a row above"


@dataclass(frozen=True)
class ImportedRow:
    row: EscapeRow
    pull: Pull
    # The escape as it will be stored. For an existing one, this can differ from the file's row.
    escape: Escape
    effect: Effect

    @property
    def pull_name(self) -> str:
        return f"{self.pull.repository.path}#{self.pull.number}"

    @property
    def counts(self) -> bool:
        return self.effect in (Effect.NEW, Effect.CONFIRMS)


@dataclass(frozen=True)
class Imported:
    rows: list[ImportedRow]
    is_counted: bool = True

    @property
    def added(self) -> int:
        return sum(row.counts for row in self.rows)

    @property
    def summary(self) -> str:
        counts = Counter(row.effect for row in self.rows)
        shown = (effect for effect in Effect if counts[effect] or effect is Effect.NEW)
        return ", ".join(f"{counts[effect]:,} {effect}" for effect in shown)

    @property
    def outcome(self) -> str:
        later = "" if self.is_counted else " The report takes them in over the next minutes."
        return f"Imported: {self.summary}.{later}"


class BadRows(Refused):
    def __init__(self, problems: list[RowProblem]) -> None:
        self.problems = sorted(problems, key=lambda problem: problem.row)
        count = f"{len(problems):,} problem{'s' if len(problems) > 1 else ''}"
        super().__init__(f"Nothing was imported: the file has {count}.")


def preview(*, file: EscapeFile, actor: User | None) -> Imported:
    """Only reads, and so takes no lock."""
    return Imported(_with_effects(_checked(file, actor)))


def import_escapes(*, file: EscapeFile, actor: User | None) -> Imported:
    # A merge is final, so the rows can be checked before any other write has to wait.
    checked = _checked(file, actor)
    with transaction.atomic():
        # In one order, so that two imports cannot each hold a lock that the other needs.
        for repository_id in sorted({escape.pull.repository_id for _, escape in checked}):
            locks.repository(repository_id)
        rows = _with_effects(checked)
        _save(rows, actor)
        hooks.escapes_imported({row.pull for row in rows if row.counts})
        imported = Imported(rows, is_counted=not outbox.is_pending(outbox.Job.RECOUNT_DAYS))
        if imported.added:
            audit.record("escapes.imported", f"Imported escapes: {imported.summary}", actor=actor)
    return imported


def _checked(file: EscapeFile, actor: User | None) -> list[tuple[EscapeRow, Escape]]:
    """Each row with the escape that it describes, unsaved."""
    if actor and not access.may_decide_escapes(actor):
        raise NotAllowed("Only a lead can import escapes.")
    named = [row for row in file.rows if row.pull]
    pulls = escapes.pulls_named(actor, (row.pull for row in named))
    zone, today, now = site.time_zone(), escapes.today(), clock.now()
    checked, problems = [], list(file.problems)
    for row in named:
        if isinstance(pull := pulls[row.pull], LookupError):
            problems.append(RowProblem(row.number, str(pull)))
            continue
        escape = Escape(pull=pull, source=EscapeSource.IMPORT, state=EscapeState.CONFIRMED)
        try:
            # An unreadable cell is already reported. Placeholders let the rest of its row be
            # validated.
            describe(
                escape,
                zone,
                title=row.title or "?",
                found_on=row.found_on or today,
                severity=row.severity or Severity.BUG,
                link=row.link,
            )
        except Refused as refusal:
            problems.append(RowProblem(row.number, str(refusal)))
        escape.first_title, escape.decided_at = escape.title, now
        escape.recorded_by = escape.decided_by = actor
        checked.append((row, escape))
    if problems:
        raise BadRows(problems)
    return checked


def _with_effects(checked: list[tuple[EscapeRow, Escape]]) -> list[ImportedRow]:
    known: dict[int, dict[str, Escape]] = defaultdict(dict)
    for each in Escape.objects.filter(pull__in={e.pull_id for _, e in checked}).order_by("-pk"):
        known[each.pull_id] |= {sameness(each.title): each, sameness(each.first_title): each}
    seen, rows = set(), []
    for row, described in checked:
        escape = known[described.pull_id].setdefault(sameness(described.title), described)
        identity = (escape.pull_id, sameness(escape.title))
        effect = Effect.REPEAT if identity in seen else _effect_on(escape)
        seen.add(identity)
        if effect is Effect.CONFIRMS:
            # A suggestion's day and severity were only guesses.
            escape.found_on, escape.severity = described.found_on, described.severity
            escape.link = described.link or escape.link
        rows.append(ImportedRow(row, described.pull, escape, effect))
    return rows


def _effect_on(escape: Escape) -> Effect:
    if escape.pk is None:
        return Effect.NEW
    if escape.state == EscapeState.SUGGESTED:
        return Effect.CONFIRMS
    return Effect.DISMISSED if escape.state == EscapeState.DISMISSED else Effect.KNOWN


def _save(rows: list[ImportedRow], actor: User | None) -> None:
    new = [row for row in rows if row.effect is Effect.NEW]
    Escape.objects.bulk_create(row.escape for row in new)
    said = ((row.pull, f"Recorded an escape: {row.escape.title}") for row in new)
    audit.record_each("escape.recorded", said, actor=actor)

    confirming = [row for row in rows if row.effect is Effect.CONFIRMS]
    Escape.objects.bulk_update([row.escape for row in confirming], ["found_on", "severity", "link"])
    suggestions = Escape.objects.filter(pk__in=[row.escape.pk for row in confirming])
    suggestions.update(state=EscapeState.CONFIRMED, decided_by=actor, decided_at=clock.now())
    said = ((row.pull, f"Confirmed an escape: {row.escape.title}") for row in confirming)
    audit.record_each("escape.confirmed", said, actor=actor)
