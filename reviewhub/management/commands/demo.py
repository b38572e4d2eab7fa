from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandParser

from reviewhub.demo import arguments, seeding, team
from reviewhub.server.address import find_free
from reviewhub.server.serving import serve

HOST = "127.0.0.1"


class Command(BaseCommand):
    help = arguments.SUMMARY

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_to(parser)

    def handle(self, *, port: int, pulls: int, reset: bool, **options: Any) -> None:
        with seeding.only_demo_here():
            # Refuse a busy port now, not after the slow seeding.
            find_free(HOST, port)
            if reset:
                call_command("flush", interactive=False, verbosity=0)
            seeding.seed(pulls=pulls, say=self._say)
            self._say(f"Sign in as {', '.join(team.ACCOUNTS)}; the password is {team.PASSWORD}")
            serve(host=HOST, port=port, say=self._say)

    def _say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()
