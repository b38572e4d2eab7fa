from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from reviewhub.accounts.actions.tokens import add_token
from reviewhub.core.queries import repositories
from reviewhub.models import Scope


class Command(BaseCommand):
    help = "Make an API token."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_subparsers(required=True).add_parser("add", help="print a new token, once")
        add.add_argument("name", metavar="NAME", help="what it is for")
        add.add_argument("--scope", required=True, choices=[scope.value for scope in Scope])
        reach = add.add_mutually_exclusive_group()
        reach.add_argument("--repository", metavar="[HOST/]PATH", help="for this repository alone")
        reach.add_argument("--all", action="store_true", help="for restricted repositories too")

    def handle(self, *, name: str, scope: str, repository: str | None, **options: Any) -> None:
        try:
            # An empty name, as from an unset variable, must not give a token for everything.
            limit = None if repository is None else repositories.named(repository)
        except (repositories.UnknownRepository, repositories.AmbiguousRepository) as error:
            raise CommandError(error) from None
        self.stdout.write(
            add_token(name=name, scope=Scope(scope), repository=limit, reaches_all=options["all"])
        )
        skips_restricted = not (limit or options["all"] or scope == Scope.METRICS)
        if skips_restricted and repositories.connected().filter(is_restricted=True).exists():
            self.stderr.write(
                "It reads no restricted repository: that takes --repository or --all."
            )
