from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from reviewhub.accounts.actions import anonymising, people, resets
from reviewhub.accounts.actions.people import add_user
from reviewhub.core.actions.errors import Refused
from reviewhub.management.secret_input import add_secret_option, read_secret
from reviewhub.models import Role, User


class Command(BaseCommand):
    help = "Add, reset, deactivate or anonymise an account."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(required=True, dest="verb")
        add = verbs.add_parser("add", help="add an account")
        add.add_argument("name", metavar="NAME")
        add.add_argument("--role", required=True, choices=[role.value for role in Role])
        add.add_argument("--email", default="", metavar="ADDRESS")
        add.add_argument(
            "--forge-login", default="", metavar="LOGIN", help="who this person is on the forge"
        )
        add_secret_option(add, "password", required=True)
        for verb, summary in (
            ("reset-password", "print a link that sets its password, once"),
            ("reset-second-factor", "remove its second factor and recovery codes"),
            ("deactivate", "stop it signing in"),
            ("reactivate", "let it in again"),
        ):
            verbs.add_parser(verb, help=summary).add_argument("name", metavar="NAME")
        anonymise = verbs.add_parser("anonymise", help="replace its names with a pseudonym")
        anonymise.add_argument("name", metavar="NAME")
        anonymise.add_argument("--yes", action="store_true", help="agree that it cannot be undone")

    def handle(self, *, verb: str, name: str, **options: Any) -> None:
        if verb == "add":
            self._add(name, options["role"], options["email"], options["forge_login"])
            return
        user = User.objects.filter(username__iexact=name).first() if name.isprintable() else None
        if user is None:
            raise Refused(f"There is no account named {name!r}.")
        if verb == "reset-password":
            self.stdout.write(resets.make_link(user=user, actor=None))
        elif verb == "reset-second-factor":
            resets.reset_second_factor(user=user, actor=None)
            self.stdout.write(f"{user.username} is signed out, and no longer has a second factor.")
        elif verb == "deactivate":
            people.deactivate(user=user, actor=None)
            self.stdout.write(f"{user.username} can no longer sign in.")
        elif verb == "reactivate":
            people.reactivate(user=user, actor=None)
            self.stdout.write(f"{user.username} can sign in again.")
        elif options["yes"]:
            user = anonymising.anonymise(user=user, actor=None)
            self.stdout.write(f"Anonymised. The account is named {user.username}.")
        else:
            raise Refused(f"Anonymising {user.username} cannot be undone. Add --yes to go on.")

    def _add(self, name: str, role: str, email: str, forge_login: str) -> None:
        user = add_user(
            username=name,
            role=Role(role),
            password=read_secret("password"),
            email=email,
            forge_login=forge_login,
        )
        self.stdout.write(f"Added {user.username} as {role}.")
