from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import connection as database

from reviewhub.recipes.queries import runners
from reviewhub.system.jobs import doctor
from reviewhub.system.queries import health
from reviewhub.system.queries.health import ConnectionHealth, Problem


class Command(BaseCommand):
    help = "Check the installation and its connections, and name each fix."

    def handle(self, **options: Any) -> None:
        self.stdout.write(f"Installation, on {database.display_name}")
        broken = self._report(doctor.installation_problems())
        for runner in runners.known():
            self.stdout.write(
                f"Runner {runner.name}: {runner.engine}, at {runner.address}, "
                f"last seen {_when(runner.seen_at)}"
            )
            for sentence in runner.unenforced:
                self.stdout.write(f"  Not enforced: {sentence}")
        for state in health.connections():
            self.stdout.write(_summary(state))
            broken += self._report(doctor.connection_problems(state))
        if broken:
            raise CommandError(
                f"{broken} {'problem needs' if broken == 1 else 'problems need'} a fix."
            )

    def _report(self, problems: Iterable[Problem]) -> int:
        found = list(problems)
        for problem in found:
            label = "advice" if problem.is_advice else "PROBLEM"
            self.stdout.write(f"  {label:<8}{problem.subject}: {problem.cause}")
            self.stdout.write(f"  {'':<8}Fix: {problem.fix}")
        if not found:
            self.stdout.write("  ok")
        return sum(not problem.is_advice for problem in found)


def _summary(state: ConnectionHealth) -> str:
    count, quota = len(state.repositories), state.connection.quota
    facts = [
        f"{count} {'repository' if count == 1 else 'repositories'}",
        f"last event {_when(state.last_event)}",
        f"last poll {_when(state.last_poll)}",
        f"{quota.remaining} of {quota.limit} requests left" if quota else "no rate limit seen",
    ]
    return f"{state.connection.host}: {', '.join(facts)}"


def _when(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else "never"
