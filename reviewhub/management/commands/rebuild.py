from typing import Any

from django.core.management.base import BaseCommand

from reviewhub.models import Repository
from reviewhub.reports.actions import report_tallies


class Command(BaseCommand):
    help = "Add up the report's totals again from its entries. The server may keep running."

    def handle(self, **options: Any) -> None:
        repository_ids = list(Repository.objects.values_list("pk", flat=True))
        for repository_id in repository_ids:
            report_tallies.rebuild(repository_id=repository_id)
        noun = "repository" if len(repository_ids) == 1 else "repositories"
        self.stdout.write(f"Rebuilt the report's totals for {len(repository_ids)} {noun}.")
