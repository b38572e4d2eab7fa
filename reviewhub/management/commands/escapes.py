import sys
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from reviewhub.config import clock
from reviewhub.core.queries import site
from reviewhub.escapes.actions.importing import BadRows, Imported, import_escapes, preview
from reviewhub.escapes.adapters.dates import DateOrder
from reviewhub.escapes.adapters.escape_files import read_escapes
from reviewhub.escapes.adapters.tables import LARGEST, UnreadableFile
from reviewhub.escapes.domain.escapes import EscapeFile


class Command(BaseCommand):
    help = "Import bugs that were found after the merge."

    def add_arguments(self, parser: CommandParser) -> None:
        importing = parser.add_subparsers(required=True).add_parser(
            "import",
            help="record every row of a CSV file, or none",
            description="Columns: pull (its address, or owner/name#12), found_on and title; "
            "severity and link are optional.",
        )
        importing.add_argument("file", metavar="FILE", type=Path)
        importing.add_argument(
            "--dry-run", action="store_true", help="print the rows as understood, and save nothing"
        )
        importing.add_argument(
            "--date-order", choices=[order.value for order in DateOrder], help="of 03/04/2026"
        )
        importing.add_argument("--encoding", default="", help="such as windows-1252 or mac-roman")

    def handle(
        self, *, file: Path, dry_run: bool, date_order: str | None, encoding: str, **options: Any
    ) -> None:
        understood = _read(file, encoding, DateOrder(date_order) if date_order else None)
        for note in understood.notes:
            self.stderr.write(_printable(note), style_func=str)
        try:
            imported = (preview if dry_run else import_escapes)(file=understood, actor=None)
        except BadRows as refusal:
            for problem in refusal.problems:
                self.stderr.write(_printable(str(problem)))
            raise CommandError(f"{refusal} {_flag_hint(refusal)}".strip()) from None
        if dry_run:
            self._list(imported)
            self.stdout.write(f"Dry run, nothing saved: {imported.summary}.")
        else:
            self.stdout.write(imported.outcome)

    def _list(self, imported: Imported) -> None:
        for each in imported.rows:
            escape = each.escape
            details = (escape.found_on, escape.severity, escape.title, escape.link)
            cells = [each.pull_name, *details, each.effect]
            line = " | ".join(str(cell) for cell in cells if cell)
            self.stdout.write(_printable(f"Row {each.row.number}: {line}"))


def _read(file: Path, encoding: str, order: DateOrder | None) -> EscapeFile:
    try:
        with file.open("rb") as opened:
            content = opened.read(LARGEST + 1)
        now = clock.now().astimezone(site.time_zone())
        return read_escapes(content, now=now, encoding=encoding, order=order)
    except OSError as error:
        raise CommandError(f"{file}: {error.strerror or error}") from None
    except UnreadableFile as error:
        raise CommandError(f"{file}: {error}") from None


def _flag_hint(refusal: BadRows) -> str:
    if any(problem.needs_date_order for problem in refusal.problems):
        return "Give the date order with --date-order dmy, mdy or ymd."
    return ""


def _printable(line: str) -> str:
    """Escapes control characters, and letters that the terminal's locale cannot encode."""
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    encoding = sys.stdout.encoding or "utf-8"
    return shown.encode(encoding, "backslashreplace").decode(encoding)
