import json
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from reviewhub.accounts.queries.setup import setup_check_of
from reviewhub.core.domain.forge_facts import GATE_CONTEXT, ForgeKind, PullState
from reviewhub.forges.actions.repositories import ADMINS_ONLY, EVERYONE, Audience
from reviewhub.forges.adapters.registry import GUIDES
from reviewhub.forges.domain import CheckResult
from reviewhub.forges.jobs import connecting
from reviewhub.management.secret_input import add_secret_option, read_secret
from reviewhub.management.waiting import in_one_line, quiet_retries
from reviewhub.models import Mode, Repository, Team
from reviewhub.system.jobs import syncing

NEXT_STEPS = """\
Connected {name} and read {count} open {pulls}.

1. For updates without delay, add a webhook in the repository's settings. Polling works without.
     URL:     {webhook_url}
     Secret:  {webhook_secret}
     Events:  all, as JSON
2. {last_step}"""
ENFORCING = f"To hold merges, protect the branch and require the status {GATE_CONTEXT}."
ON_GITLAB = "To hold merges, keep “Pipelines must succeed” on."
OBSERVING = "Nothing is written to the forge. To post verdicts, connect again with --enforce."
ONLY_ADMINS_SEE = (
    "{name} is private, so only admins see it. Say who else may: "
    "connect again with --visible-to everyone, or with --visible-to TEAM."
)
_AUDIENCES = {"everyone": EVERYONE, "admins": ADMINS_ONLY}


class Command(BaseCommand):
    help = "Add a repository and read its open pulls. Run again, it changes only what is given."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "kind",
            choices=[kind.value for kind in connecting.CONNECTABLE],
            help="gitea also covers Forgejo",
        )
        parser.add_argument("path", metavar="PATH", help="OWNER/NAME, or the repository's address")
        parser.add_argument("--url", default="", metavar="WEB_URL", help="the forge's address")
        add_secret_option(parser, "token")
        modes = parser.add_mutually_exclusive_group()
        for mode, summary in (
            (Mode.OBSERVE, "write nothing to the forge"),
            (Mode.ENFORCE, "post verdicts, as a new repository does"),
        ):
            modes.add_argument(
                f"--{mode}", dest="mode", action="store_const", const=mode, help=summary
            )
        parser.add_argument(
            "--visible-to",
            action="append",
            metavar="WHO",
            help="everyone, admins, or a team's name; repeat it for more teams",
        )
        parser.add_argument(
            "--json", action="store_true", help="print only webhook_url and webhook_secret"
        )

    def handle(self, *, kind: str, path: str, url: str, mode: Mode | None, **options: Any) -> None:
        token = read_secret("token") if options["token_stdin"] else ""
        repository = connecting.connect(
            kind=ForgeKind(kind),
            path=path,
            web_url=url,
            token=token,
            mode=mode,
            audience=_audience(options["visible_to"]),
        )
        if repository.is_restricted and repository.needs_access_confirmed:
            self.stderr.write(ONLY_ADMINS_SEE.format(name=repository.path))
        setup_check = setup_check_of(repository)
        warning = GUIDES[ForgeKind(kind)].unrequired_warning
        if warning and repository.is_enforced and setup_check.is_required is not CheckResult.YES:
            self.stderr.write(warning)
        for check in setup_check.permission_checks:
            if check.answer is CheckResult.NO:
                self.stderr.write(connecting.shortfall(check))
        with quiet_retries():
            causes = syncing.finish_work_of(repository)
        self.stdout.write(
            json.dumps(_webhook(repository)) if options["json"] else _next_steps(repository)
        )
        if causes:
            raise CommandError(f"Connected, but some jobs are still pending. {in_one_line(causes)}")


def _audience(names: list[str] | None) -> Audience | None:
    if not names:
        return None
    teams = {team.name.casefold(): team for team in Team.objects.order_by("name")}
    wanted = {name.strip().casefold() for name in names}
    for word in wanted & _AUDIENCES.keys():
        if word in teams:
            raise CommandError(f"A team is named {word} too. Say who may see it in Settings.")
        if len(wanted) > 1:
            raise CommandError(f"--visible-to {word} cannot be combined with another.")
        return _AUDIENCES[word]
    if unknown := wanted - teams.keys():
        choices = ", ".join([*_AUDIENCES, *(team.name for team in teams.values())])
        raise CommandError(f"No team is named {min(unknown)!r}. --visible-to takes: {choices}.")
    return Audience(is_restricted=True, teams=frozenset(teams[name] for name in wanted))


def _webhook(repository: Repository) -> dict[str, str]:
    connection = repository.connection
    return {"webhook_url": connection.webhook_url, "webhook_secret": connection.webhook_secret}


def _last_step(repository: Repository) -> str:
    if not repository.is_enforced:
        return OBSERVING
    return ON_GITLAB if repository.connection.kind == ForgeKind.GITLAB else ENFORCING


def _next_steps(repository: Repository) -> str:
    count = repository.pulls.filter(state=PullState.OPEN).count()
    return NEXT_STEPS.format(
        name=repository.full_name,
        count=count,
        pulls="pull" if count == 1 else "pulls",
        last_step=_last_step(repository),
        **_webhook(repository),
    )
