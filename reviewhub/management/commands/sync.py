from typing import Any

from django.core.management.base import BaseCommand, CommandError

from reviewhub.core.queries.repositories import connected
from reviewhub.management.waiting import in_one_line, quiet_retries
from reviewhub.system.jobs import syncing


class Command(BaseCommand):
    help = "Read every repository once and finish the pending jobs."

    def handle(self, **options: Any) -> None:
        with quiet_retries():
            causes = syncing.sync()
        if causes:
            raise CommandError(in_one_line(causes))
        if count := connected().count():
            self.stdout.write(f"Read {count} {'repository' if count == 1 else 'repositories'}.")
        else:
            self.stdout.write("No repository is connected yet. See `reviewhub connect --help`.")
