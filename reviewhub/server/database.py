"""Gets the database ready for a command."""

import logging
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from reviewhub.config import data_dir
from reviewhub.config.errors import CannotStart

logger = logging.getLogger(__name__)

# Any number that no other user of the database locks on.
MIGRATION_LOCK = int.from_bytes(b"revwhub")


def migrate() -> None:
    # This module is imported before Django is set up.
    from reviewhub.policy.actions.policies import add_new_built_ins
    from reviewhub.rollout.actions import enqueue_missing_readings

    # The check is inside the lock too: two first connections to SQLite race to switch it to WAL.
    with migration_lock():
        if not _is_current():
            if connection.vendor == "sqlite":
                _snapshot()
            apply_migrations()
        add_new_built_ins()
        enqueue_missing_readings()


def _snapshot() -> None:
    """Named for its schema, so trying again after half an upgrade keeps the first one."""
    applied = [
        name
        for app, name in MigrationRecorder(connection).applied_migrations()
        if app == "reviewhub"
    ]
    if not (applied and _unapplied()):
        return
    path = settings.DATA_DIR / f"snapshot-{max(applied)[:4]}.sqlite3"
    draft = path.with_suffix(".partial")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(draft)])
        draft.replace(path)
    except (DatabaseError, OSError) as error:
        draft.unlink(missing_ok=True)
        raise CannotStart(
            f"Not migrating the database: cannot copy it to {path} ({error})."
        ) from error
    logger.warning("Copied the database to %s before migrating it.", path)


def apply_migrations() -> None:
    """The caller holds the migration lock."""
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    call_command("createcachetable", verbosity=0)


def _unapplied() -> list[tuple[str, str]]:
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    return [(migration.app_label, migration.name) for migration, _ in plan]


def wait_until_migrated() -> None:
    if _is_ready():
        return
    logger.warning("Waiting for `reviewhub serve` to migrate the database.")
    while not _is_ready():
        time.sleep(1)


def disconnect() -> None:
    """Call before forking: a child would share our sockets, and lack the pool's threads."""
    connection.close()
    if close_pool := getattr(connection, "close_pool", None):
        close_pool()


def _is_ready() -> bool:
    with migration_lock():
        return _is_current()


def _is_current() -> bool:
    if _unapplied():
        return False
    return settings.CACHES["default"]["LOCATION"] in connection.introspection.table_names()


def migration_lock() -> AbstractContextManager[Any]:
    if connection.vendor == "postgresql":
        return _advisory_lock()
    return data_dir.locked(settings.DATA_DIR)


@contextmanager
def _advisory_lock() -> Iterator[None]:
    import psycopg

    # Not from the pool, which would keep retrying and then hide the cause behind a time-out.
    try:
        holder = psycopg.connect(**connection.get_connection_params(), autocommit=True)
    except psycopg.Error as error:
        cause = str(error).splitlines()[0]
        raise CannotStart(f"Cannot reach the database (REVIEWHUB_DATABASE_URL): {cause}") from error
    with holder:
        holder.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        yield
