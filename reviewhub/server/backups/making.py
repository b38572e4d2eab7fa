"""Writing a consistent backup while the database is in use."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction

from reviewhub.config import clock
from reviewhub.config.version import VERSION
from reviewhub.core.actions.errors import Refused
from reviewhub.models.fields import encryption_key
from reviewhub.server.backups import archive, credentials, key_file, rows, schema
from reviewhub.server.backups.archive import ArchivedTable, Manifest
from reviewhub.server.backups.schema import Schema

# Running environments and their commits' files, which are made again after a restore.
LEFT_OUT = {
    "reviewhub_archivepart",
    "reviewhub_commitarchive",
    "reviewhub_environmentjob",
    "reviewhub_runner",
}


def back_up(path: Path, *, with_key: bool) -> Manifest:
    """Migrates nothing, so a later version can back up a database before upgrading it."""
    if with_key:
        key_file.check_replaceable(key_file.beside(path))
    with archive.writing(path) as writer, _snapshot():
        current = Schema.of_database()
        if current.unknown:
            raise Refused(
                f"The database has the migration {current.unknown[0]}, which this version lacks. "
                "Back it up with the version that serves it."
            )
        # Otherwise a mistyped variable would overwrite a good backup with an empty one.
        if not (current.migrations and schema.table_in_use()):
            raise Refused(
                "The database is empty, so there is nothing to back up. "
                "Check REVIEWHUB_DATA_DIR and REVIEWHUB_DATABASE_URL."
            )
        models = current.models()
        # This lock blocks only migrations.
        schema.lock(models, "ACCESS SHARE")
        has_credentials = credentials.are_stored(models)
        manifest = Manifest(
            version=VERSION,
            made_at=clock.now(),
            migrations=current.migrations,
            is_demo=settings.IS_DEMO,
            key_digest=credentials.key_digest(encryption_key()) if has_credentials else "",
            tables={
                name: ArchivedTable(
                    columns=rows.columns(model),
                    rows=writer.add_rows(name, () if name in LEFT_OUT else rows.read(model)),
                    last_id=rows.last_id(model),
                )
                for name, model in models.items()
            },
        )
        writer.add_manifest(manifest)
    if has_credentials and with_key:
        key_file.write(key_file.beside(path), encryption_key())
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield
        else:
            # Not `atomic`, which takes SQLite's write lock.
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
