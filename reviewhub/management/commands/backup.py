import signal
import sys
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from reviewhub.config import variables
from reviewhub.server.backups import key_file
from reviewhub.server.backups.making import back_up


class Command(BaseCommand):
    help = (
        "Write everything to FILE, and its credentials' key to FILE.key. The server may be running."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--without-key",
            action="store_true",
            help="do not write FILE.key",
        )

    def handle(self, *, file: Path, without_key: bool, **options: Any) -> None:
        # So that the unfinished file is removed.
        signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
        # The key is backed up only if we generated it, since it may then exist only on this disk.
        is_ours = not variables.text("REVIEWHUB_SECRET_KEY")
        manifest = back_up(file, with_key=is_ours and not without_key)
        rows = sum(table.rows for table in manifest.tables.values())
        self.stdout.write(f"Wrote {rows:,} rows to {file}.")
        key = key_file.beside(file)
        if manifest.key_digest and is_ours and not without_key:
            self.stdout.write(
                f"Wrote the key that decrypts its credentials to {key}. "
                "Store the two apart, and put them side by side to restore."
            )
        elif manifest.key_digest:
            self.stdout.write("Keep the secret key too: the credentials in it need that key.")
            if key.exists():
                self.stdout.write(f"{key}, from an earlier backup, is still there.")
