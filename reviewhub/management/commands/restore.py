from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from reviewhub.server.backups import key_file, restoring

WITHOUT_KEY = """\
Its credentials were not restored: their key is neither in {key} nor in REVIEWHUB_SECRET_KEY.
If you have the key, supply it and restore again, into an empty database. If not, enter the
credentials again in Settings, and run `reviewhub user reset-second-factor` for whoever had one."""


class Command(BaseCommand):
    help = "Load a backup into an empty database. Stop the server first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--key-is-lost",
            action="store_true",
            help="go on although FILE.key is not this backup's key",
        )

    def handle(self, *, file: Path, key_is_lost: bool, **options: Any) -> None:
        restored = restoring.restore(file, key_is_lost=key_is_lost)
        manifest = restored.manifest
        rows = sum(table.rows for table in manifest.tables.values())
        self.stdout.write(f"Restored {rows:,} rows, as of {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
        if restored.lacks_key:
            self.stdout.write(WITHOUT_KEY.format(key=key_file.beside(file)))
        if manifest.is_demo and restoring.can_be_demo():
            self.stdout.write("It is the demo's, so this data directory is too: `reviewhub demo`.")
        elif manifest.is_demo:
            self.stdout.write(
                "It is the demo's, whose password is public, so its accounts have none. "
                "Add one with `reviewhub user add`."
            )
