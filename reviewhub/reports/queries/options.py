"""What the report's filters offer to a viewer, without reading any pull."""

from dataclasses import dataclass

from reviewhub.core.queries import access
from reviewhub.models import Team, User
from reviewhub.policy.domain.authorship import UNNAMED_AGENT
from reviewhub.policy.queries import policies
from reviewhub.queue.queries import filter_options


@dataclass(frozen=True, slots=True)
class Options:
    repositories: list[str]
    teams: list[str]
    # Highest first.
    tiers: list[str]
    agents: list[str]
    # Whether each is active, by name.
    reviewers: dict[str, bool]


def offered_to(user: User) -> Options:
    policy = policies.in_force()
    repositories = filter_options.named(access.repositories(user))
    return Options(
        repositories=[each.name for each in repositories.values()],
        teams=_teams(user),
        tiers=[tier.name for tier in reversed(policy.tiers)],
        agents=sorted({UNNAMED_AGENT, *(agent.name for agent in policy.agents)}),
        reviewers=_reviewers(user),
    )


def _teams(user: User) -> list[str]:
    if not access.may_see_everyones_figures(user):
        return []
    return list(Team.objects.order_by("name").values_list("name", flat=True))


def _reviewers(user: User) -> dict[str, bool]:
    if not access.may_see_everyones_figures(user):
        return {user.username: True}
    return dict(
        User.objects.order_by("-is_active", "username").values_list("username", "is_active")
    )
