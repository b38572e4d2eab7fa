"""Grows the sample for load tests, by copying existing pulls' rows to other days."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from operator import attrgetter
from random import Random
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.models import Max

from reviewhub.config import clock
from reviewhub.core.actions import locks
from reviewhub.core.domain.forge_facts import ForgeKind, PullState
from reviewhub.core.queries import site
from reviewhub.demo import history
from reviewhub.demo.open_pulls import BUGGY, SCRIPTS
from reviewhub.escapes.domain.escapes import EscapeState
from reviewhub.models import (
    CheckItem,
    Commit,
    Environment,
    Escape,
    Finding,
    HumanCheck,
    Pull,
    ReportEntry,
    Repository,
    Revision,
    RevisionLines,
    Ticket,
    VerdictHistory,
    Visit,
    Waiver,
)
from reviewhub.reports.actions import report_tallies
from reviewhub.reports.actions.report_tallies import Tallied
from reviewhub.reports.domain.figures import Figure

OPEN_ONE_IN = 50
# Above the played pulls and their tickets.
_FIRST_NUMBER = 1000
_BATCH = 5000
_OLDEST_OPEN = timedelta(days=10)
_DAY = timedelta(days=1)
_SHAS = {"sha", "head_sha", "merge_sha", "assumed_sha"}
_UNMOVED = attrgetter(*Tallied._fields[1:])

Table = type[models.Model]
_TABLES: tuple[Table, ...] = (
    Commit, Pull, Revision, Ticket, Environment, HumanCheck, CheckItem, Visit, Finding, Waiver,
    VerdictHistory, Escape, ReportEntry, RevisionLines,
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class _RowTemplate:
    """A row ready for the database, and the columns in which each copy differs, by position."""

    table: Table
    pk: int
    values: list[Any]
    keys: list[tuple[int, tuple[Table, int]]]
    times: list[tuple[int, datetime]]
    shas: list[int]
    numbered: list[int]
    days: list[tuple[int, date]]


@dataclass(frozen=True, slots=True)
class _Original:
    pull: Pull
    rows: list[_RowTemplate]
    entries: dict[int, ReportEntry]
    moments: set[datetime]
    # No copy may have anything happen in the future.
    last_event_at: datetime


@dataclass(frozen=True, slots=True)
class _Batch:
    zone: tzinfo
    last_ids: dict[Table, int]
    rows: dict[Table, list[list[Any]]]
    tallied: Counter[Tallied]


def grow(*, to: int) -> Iterator[int]:
    """Yields the number of pulls in all, after each batch."""
    total = Pull.objects.count()
    if total >= to:
        return
    random, now = Random(total), clock.now()
    ended, still_open = _originals()
    open_count = Pull.objects.filter(state=PullState.OPEN).count()
    number = max(_highest(Pull, "number"), _FIRST_NUMBER)
    while total < to:
        last_ids = {table: _highest(table, "pk") for table in _TABLES}
        batch = _Batch(site.time_zone(), last_ids, defaultdict(list), Counter())
        for _ in range(min(_BATCH, to - total)):
            total, number = total + 1, number + 1
            if still_open and open_count < total // OPEN_ONE_IN:
                original, open_count = random.choice(still_open), open_count + 1
                shift = -_OLDEST_OPEN * random.random()
            else:
                original = random.choice(ended)
                shift = now - history.SPAN * random.random() - original.last_event_at
            _copy(original, number, shift, batch)
        _insert(batch)
        yield total


def _highest(table: Table, column: str) -> int:
    return int(table._default_manager.aggregate(most=Max(column))["most"] or 0)


def _originals() -> tuple[list[_Original], list[_Original]]:
    """The pulls with a bug to find stay one of a kind."""
    played = Pull.objects.filter(
        repository__connection__kind=ForgeKind.SAMPLE, number__lt=_FIRST_NUMBER
    ).exclude(number__in=[number for number, each in SCRIPTS.items() if each.feature in BUGGY])
    originals = [_original(pull) for pull in played]
    return (
        [each for each in originals if not each.pull.is_open],
        [each for each in originals if each.pull.is_open],
    )


def _original(pull: Pull) -> _Original:
    entries = {each.pk: each for each in pull.report_entries.all()}
    rows = [*map(_prepare, [*_rows_of(pull), *entries.values()])]
    escaped_at = (each.at + _DAY for each in entries.values() if each.figure == Figure.ESCAPES)
    moments = {moment for row in rows for _, moment in row.times}
    return _Original(pull, rows, entries, moments, max([pull.updated_at, *escaped_at]))


def _rows_of(pull: Pull) -> list[models.Model]:
    return [
        pull,
        *Commit.objects.filter(revisions__pull=pull).distinct(),
        *pull.revisions.all(),
        *RevisionLines.objects.filter(revision__pull=pull),
        *pull.tickets.all(),
        *Environment.objects.filter(repository=pull.repository_id, number=pull.number),
        *pull.human_checks.all(),
        *CheckItem.objects.filter(human_check__pull=pull),
        *Visit.objects.filter(human_check__pull=pull),
        *pull.findings.all(),
        *pull.waivers.all(),
        *pull.verdict_history.order_by("pk"),
        *pull.escapes.filter(state=EscapeState.CONFIRMED),
    ]


def _prepare(instance: models.Model) -> _RowTemplate:
    table = type(instance)
    row = _RowTemplate(table, instance.pk, [], [], [], [], [], [])
    for position, field in enumerate(table._meta.concrete_fields):
        value = getattr(instance, field.attname)
        # COPY takes plain bytes, and not the wrapper that Django makes for PostgreSQL.
        is_binary = isinstance(field, models.BinaryField)
        row.values.append(bytes(value) if is_binary else field.get_db_prep_save(value, connection))
        target: Any = table if field.primary_key else field.related_model
        if not value:
            continue
        if target in _TABLES and field.name != "named_by":
            row.keys.append((position, (target, value)))
        elif isinstance(value, datetime):
            row.times.append((position, value))
        elif isinstance(value, date):
            row.days.append((position, value))
        elif field.name in _SHAS:
            row.shas.append(position)
        elif field.name in ("number", "web_url", "checkout_ref") and table is not Ticket:
            row.numbered.append(position)
    return row


def _copy(original: _Original, number: int, shift: timedelta, batch: _Batch) -> None:
    new_ids, last_ids, zone = {}, batch.last_ids, batch.zone
    # An escape is found as many days after the copy's merge as after the original's.
    ended_at = original.pull.ended_at or original.last_event_at
    days = (ended_at + shift).astimezone(zone).date() - ended_at.astimezone(zone).date()
    for row in original.rows:
        new_ids[row.table, row.pk] = last_ids[row.table] = last_ids[row.table] + 1
    # An odd multiplier gives every number its own prefix.
    prefix = f"{number * 2654435761 % 2**32:08x}"
    operations = connection.ops
    # A pull's rows share a few moments, and adapting them is most of the work.
    moments = {at: operations.adapt_datetimefield_value(at + shift) for at in original.moments}
    for row in original.rows:
        values = row.values.copy()
        for position, key in row.keys:
            values[position] = new_ids[key]
        for position, moment in row.times:
            values[position] = moments[moment]
        for position, day in row.days:
            moved = day + days
            if row.table is ReportEntry:
                entry = original.entries[row.pk]
                if entry.figure == Figure.ESCAPES:
                    values[row.times[0][0]] = operations.adapt_datetimefield_value(entry.at + days)
                else:
                    moved = (entry.at + shift).astimezone(zone).date()
                batch.tallied[Tallied(moved, *_UNMOVED(entry))] += 1
            values[position] = operations.adapt_datefield_value(moved)
        for position in row.shas:
            values[position] = prefix + values[position][8:]
        for position in row.numbered:
            old = values[position]
            is_text = isinstance(old, str)
            values[position] = (
                old.replace(f"/{original.pull.number}", f"/{number}") if is_text else number
            )
        batch.rows[row.table].append(values)


@transaction.atomic
def _insert(batch: _Batch) -> None:
    """Plain SQL, since building model instances takes most of `bulk_create`'s time."""
    repository_ids = list(Repository.objects.order_by("pk").values_list("pk", flat=True))
    for repository_id in repository_ids:
        locks.repository(repository_id)
    report_tallies.add(batch.tallied)
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        # Parents first: while a key dangles, SQLite scans the children for each new parent.
        for table in _TABLES:
            columns = [quote(str(field.column)) for field in table._meta.concrete_fields]
            into = f"{quote(table._meta.db_table)} ({', '.join(columns)})"
            if connection.vendor == "postgresql":
                with cursor.copy(f"COPY {into} FROM STDIN") as copy:
                    for row in batch.rows[table]:
                        copy.write_row(row)
            else:
                places = ", ".join(["%s"] * len(columns))
                cursor.executemany(f"INSERT INTO {into} VALUES ({places})", batch.rows[table])
        for statement in connection.ops.sequence_reset_sql(no_style(), list(_TABLES)):
            cursor.execute(statement)
