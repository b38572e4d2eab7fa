"""Runs a management command on a ready database, and reports a failure in one line."""

import gc
import os
import sys

import django
from django.core.management import CommandError, load_command_class
from django.db import DatabaseError

from reviewhub.core.actions.errors import Refused
from reviewhub.server import database

# These wait for another process to migrate.
WORKERS = {"worker", "beat"}
# These run without migrating first.
BACKUPS = {"backup", "restore"}
DJANGO_OPTIONS = {
    "--version",
    "--verbosity",
    "--settings",
    "--pythonpath",
    "--traceback",
    "--no-color",
    "--force-color",
}


def run(name: str, argv: list[str]) -> int:
    # The database, the key and uploads are for their owner alone.
    os.umask(0o077)
    # Another Django project's value may be in the shell.
    os.environ["DJANGO_SETTINGS_MODULE"] = "reviewhub.config.settings"
    # By default the garbage collector runs every 700 allocations; a query makes thousands.
    gc.set_threshold(20_000, 20, 20)
    django.setup()
    try:
        _execute(name, argv)
    except (CommandError, Refused) as error:
        return _fail(str(error).removeprefix("Error: "))
    except DatabaseError as error:
        return _fail(f"The database failed: {error}")
    finally:
        database.disconnect()
    return 0


def _execute(name: str, argv: list[str]) -> None:
    command = load_command_class("reviewhub", name)
    command.suppressed_base_arguments = DJANGO_OPTIONS
    command.requires_system_checks = []
    options = vars(command.create_parser("reviewhub", name).parse_args(argv))
    if name not in WORKERS | BACKUPS:
        database.migrate()
    command.execute(*options.pop("args", ()), **options)


def _fail(cause: str) -> int:
    print("reviewhub:", *cause.split(), file=sys.stderr)
    return 1
