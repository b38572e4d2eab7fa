"""Loading a backup at its own schema and migrating it, all in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from reviewhub.config import data_dir
from reviewhub.core.actions.errors import Refused
from reviewhub.models.fields import encryption_key
from reviewhub.server import database
from reviewhub.server.backups import archive, credentials, key_file, rows, schema
from reviewhub.server.backups.archive import Damaged, FromNewerVersion, Manifest, Reader
from reviewhub.server.backups.schema import Schema
from reviewhub.system.actions import maintenance


@dataclass(frozen=True, slots=True)
class Restored:
    manifest: Manifest
    lacks_key: bool


def restore(path: Path, *, key_is_lost: bool = False) -> Restored:
    """Without their key, credentials are loaded as they are, and cannot be read."""
    with archive.reading(path) as backup:
        manifest = backup.manifest
        its_schema = Schema(manifest.migrations)
        models = _models_of(backup, its_schema)
        _check_installation(manifest)
        key = _key_for(backup, key_is_lost=key_is_lost)
        with database.migration_lock(), _all_or_nothing():
            _clear_unused_database()
            if its_schema.is_current:
                database.apply_migrations()
            else:
                MigrationExecutor(connection).migrate(its_schema.latest())
            _defer_references()
            for model in models:
                _load(backup, model, key)
            _check_references(backup)
            database.apply_migrations()
            maintenance.resume(made_at=manifest.made_at)
            if manifest.is_demo and can_be_demo():
                data_dir.mark_as_demo(settings.DATA_DIR)
            elif manifest.is_demo:
                maintenance.void_passwords()
    return Restored(manifest, lacks_key=not key)


def can_be_demo() -> bool:
    return connection.vendor == "sqlite"


def _key_for(backup: Reader, *, key_is_lost: bool) -> str:
    """The key that its credentials are under; empty if that is nowhere to be found."""
    digest, file = backup.manifest.key_digest, key_file.beside(backup.path)
    if digest in ("", credentials.key_digest(encryption_key())):
        return encryption_key()
    key = backup.manifest.key or key_file.read(file)
    if credentials.key_digest(key) == digest:
        return key
    if file.exists() and not key_is_lost:
        raise Refused(
            f"{file} is not this backup's key. Put the right one there, or pass --key-is-lost "
            "to restore all but the credentials."
        )
    return ""


def _models_of(backup: Reader, its_schema: Schema) -> list[type[Model]]:
    manifest = backup.manifest
    if its_schema.unknown:
        raise FromNewerVersion(backup.path, manifest.version, f"migration {its_schema.unknown[0]}")
    models = its_schema.models() if its_schema.migrations else {}
    expected = {name: rows.columns(model) for name, model in models.items()}
    if not models or expected != {name: each.columns for name, each in manifest.tables.items()}:
        raise Damaged(backup.path, "its tables are not those of the migrations that it names.")
    return list(models.values())


def _check_installation(manifest: Manifest) -> None:
    if settings.IS_DEMO and not manifest.is_demo:
        raise Refused(f"{settings.DATA_DIR} is the demo's. Set another REVIEWHUB_DATA_DIR.")


@contextmanager
def _all_or_nothing() -> Iterator[None]:
    # SQLite alters tables only with its foreign keys off, which a transaction cannot do itself.
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def _clear_unused_database() -> None:
    """A server that has started there once has left tables, of a later schema perhaps."""
    known = {"django_migrations", *connection.introspection.django_table_names()}
    present = connection.introspection.table_names()
    ours = [name for name in present if name in known or name.startswith(f"{schema.APP}_")]
    # Asked before the lock too, so that a mistaken restore never holds up a live server.
    _refuse_if_in_use()
    schema.lock(ours, "ACCESS EXCLUSIVE")
    _refuse_if_in_use()
    drop = connection.SchemaEditorClass.sql_delete_table
    with connection.cursor() as cursor:
        for table in ours:
            cursor.execute(drop % {"table": connection.ops.quote_name(table)})


def _refuse_if_in_use() -> None:
    if table := schema.table_in_use():
        raise Refused(
            f"The database is not empty ({table} has rows). "
            "Restore into a new REVIEWHUB_DATA_DIR, or a new PostgreSQL database."
        )


def _load(backup: Reader, model: type[Model], key: str) -> None:
    name, manifest = model._meta.db_table, backup.manifest
    table, stored = manifest.tables[name], backup.rows(name)
    if key and key != encryption_key():
        stored = credentials.reencrypted(name, stored, table.columns, key=key)
    try:
        rows.write(model, stored)
    except (DataError, IntegrityError, IndexError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise Refused(f"A row of {name} in {backup.path} cannot be stored: {cause}") from error
    rows.set_last_id(model, table.last_id)


def _defer_references() -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            # A migration that adds a foreign key leaves it immediate until the transaction ends.
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")


def _check_references(backup: Reader) -> None:
    try:
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                # Left so for the migrations: a table with checks pending cannot be altered.
                cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
                cursor.execute("ANALYZE")
        else:
            connection.check_constraints()
    except IntegrityError as error:
        raise Damaged(backup.path, error) from error
