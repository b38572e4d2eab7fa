"""A table's rows, to and from JSON values that mean the same on both databases."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from itertools import islice
from typing import Any

from django.db import connection
from django.db.models import Field, Model, TextField
from django.db.models.functions import Cast

Convert = Callable[[Any], Any]

# A row of these can be megabytes.
_LARGE_ROWS = {
    "reviewhub_screenshot",
    "reviewhub_upload",
    "reviewhub_delivery",
    "reviewhub_revisionlines",
}
_ENCODERS: dict[str, Convert] = {
    "BinaryField": lambda value: b64encode(value).decode(),
    "DateField": date.isoformat,
    "DateTimeField": datetime.isoformat,
}


def columns(model: type[Model]) -> list[str]:
    return [str(field.column) for field in _fields(model)]


def read(model: type[Model]) -> Iterator[list[Any]]:
    fields = _fields(model)
    # JSON travels as its text, which keeps a JSON null apart from a missing value.
    selected = [
        Cast(each.attname, TextField()) if each.get_internal_type() == "JSONField" else each.attname
        for each in fields
    ]
    stored = model._base_manager.order_by("pk").values_list(*selected)
    return _converted(stored.iterator(_rows_at_once(model)), fields, _ENCODERS)


def write(model: type[Model], rows: Iterable[list[Any]]) -> None:
    operations = connection.ops
    decoders: dict[str, Convert] = {
        "BinaryField": b64decode,
        "DateField": lambda text: operations.adapt_datefield_value(date.fromisoformat(text)),
        "DateTimeField": lambda text: operations.adapt_datetimefield_value(
            datetime.fromisoformat(text)
        ),
    }
    values = _converted(rows, _fields(model), decoders)
    table = operations.quote_name(model._meta.db_table)
    names = [operations.quote_name(name) for name in columns(model)]
    target = f"{table} ({', '.join(names)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        # A migration may have put rows there.
        cursor.execute(f"DELETE FROM {table}")
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in values:
                    copy.write_row(row)
        else:
            marks = ", ".join(["%s"] * len(names))
            # Django holds on to every row that one call is given, even from a generator.
            while batch := list(islice(values, _rows_at_once(model))):
                cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", batch)


def last_id(model: type[Model]) -> int:
    if connection.vendor == "postgresql":
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))"
    else:
        query = "SELECT max(seq) FROM sqlite_sequence WHERE name = %s"
    with connection.cursor() as cursor:
        cursor.execute(query, [model._meta.db_table])
        return int(cursor.fetchone()[0] or 0)


def set_last_id(model: type[Model], last: int) -> None:
    table = model._meta.db_table
    last = max(last, model._base_manager.order_by("pk").values_list("pk", flat=True).last() or 0)
    if not last:
        return
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])


def _rows_at_once(model: type[Model]) -> int:
    return 4 if model._meta.db_table in _LARGE_ROWS else 200


def _fields(model: type[Model]) -> list["Field[Any, Any]"]:
    """By name, since the order of a model's fields depends on how its migrations are cut."""
    return sorted(model._meta.local_concrete_fields, key=lambda field: str(field.column))


def _converted(
    rows: Iterable[Any], fields: list["Field[Any, Any]"], by_type: dict[str, Convert]
) -> Iterator[list[Any]]:
    kinds = enumerate(field.get_internal_type() for field in fields)
    steps = [(place, by_type[kind]) for place, kind in kinds if kind in by_type]
    for row in map(list, rows):
        for place, convert in steps:
            if row[place] is not None:
                row[place] = convert(row[place])
        yield row
