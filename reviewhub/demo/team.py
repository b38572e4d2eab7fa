"""The sample team's accounts and repositories."""

from dataclasses import dataclass
from enum import StrEnum

from reviewhub.accounts.actions import people, teams
from reviewhub.core.domain.forge_facts import ForgeKind, RepositoryFacts
from reviewhub.demo import forge
from reviewhub.forges.actions import repositories
from reviewhub.models import Connection, Mode, Repository, Role, User
from reviewhub.reports.actions import budget

PASSWORD = "demo"
# The sample has only a few pulls a week. This is a little under what they take.
BUDGET_HOURS = 0.6
ACCOUNTS = {"reviewer": Role.REVIEWER, "lead": Role.LEAD, "admin": Role.ADMIN}
# They appear in the history, and nobody can sign in as them.
COLLEAGUES = ("sample-reviewer-2", "sample-reviewer-3")
# Forge logins with no account, so that anyone who signs in is independent of them.
DEVELOPERS = ("sample-developer-1", "sample-developer-2")


class SampleProject(StrEnum):
    SHOP = "sample/shop"
    WAREHOUSE = "sample/warehouse"
    # A command-line tool, so it never has an environment.
    TOOLS = "sample/tools"


@dataclass(frozen=True, slots=True)
class SampleTeam:
    reviewers: tuple[User, ...]
    lead: User
    repositories: dict[SampleProject, Repository]


def login_of(username: str) -> str:
    return username if username in COLLEAGUES else f"sample-{username}"


def assemble() -> SampleTeam:
    users = {name: _add_account(name, role) for name, role in ACCOUNTS.items()}
    connected = {
        project: repositories.add_repository(
            kind=ForgeKind.SAMPLE,
            web_url="https://forge.example",
            token="",
            facts=RepositoryFacts(number, project.value, "main", is_private=True, can_post=True),
            mode=Mode.ENFORCE,
            audience=repositories.EVERYONE,
            actor=users["admin"],
        )
        for number, project in enumerate(SampleProject, start=1)
    }
    Connection.objects.filter(kind=ForgeKind.SAMPLE).update(web_url=forge.WEB_URL)
    for repository in connected.values():
        repository.connection.refresh_from_db()
    repositories.switch_probe(
        repository=connected[SampleProject.SHOP], uses_probe=True, actor=users["admin"]
    )
    reviewers = (users["reviewer"], *map(_add_colleague, COLLEAGUES), users["lead"])
    for name, members in (("Sample shop", reviewers[::2]), ("Sample platform", reviewers[1::2])):
        made = teams.add_team(name=name, actor=users["admin"])
        teams.change_team(team=made, name=name, members=members, actor=users["admin"])
    budget.set_budget(hours=BUDGET_HOURS, actor=users["lead"])
    return SampleTeam(reviewers, users["lead"], connected)


def _add_account(name: str, role: Role) -> User:
    return people.add_user(
        username=name,
        role=role,
        password=PASSWORD,
        forge_login=login_of(name),
        check_password=False,
    )


def _add_colleague(name: str) -> User:
    user = User(username=name)
    user.set_unusable_password()
    user.save()
    people.add_identity(user, login=login_of(name), host="")
    return user
