"""Which period and which pulls a report covers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from reviewhub.config import clock
from reviewhub.core.queries import access, parameters, site
from reviewhub.evidence.domain.pull_evidence import Strength
from reviewhub.models import Team, User
from reviewhub.policy.domain.authorship import UNNAMED_AGENT
from reviewhub.policy.queries import policies
from reviewhub.queue.queries import filter_options
from reviewhub.reports.domain.figures import ADVICE_DAYS, ESCAPE_DAYS, Checker, Grouping

DEFAULT_WEEKS = 12
MAX_WEEKS = 520
NAMES = ("weeks", "since", "until", *Grouping, "everyone", "group")
_PRIVATE = "Figures about one reviewer are seen only by that reviewer and by leads."


@dataclass(frozen=True, slots=True)
class ReportFilters:
    # Days in the site's time zone, both included.
    since: date
    until: date
    today: date
    zone: tzinfo = UTC
    repository_id: int | None = None
    tier: str = ""
    agent: str = ""
    # People's pulls too.
    everyone: bool = False
    team: str = ""
    # Those that the reviewer and team filters leave; None if neither is set.
    reviewer_ids: frozenset[int] | None = None
    checker: Checker | None = None
    mutation: Strength | None = None
    group: Grouping | None = None

    @property
    def start(self) -> datetime:
        return datetime.combine(self.since, time.min, self.zone)

    @property
    def period(self) -> tuple[datetime, datetime]:
        return self.start, datetime.combine(self.until, time.max, self.zone)

    @property
    def last_mature_merge(self) -> date:
        """A pull merged after this day may yet have an escape that counts."""
        return self.today - timedelta(days=ESCAPE_DAYS)

    @property
    def before(self) -> "ReportFilters":
        length = self.until - self.since + timedelta(days=1)
        return replace(self, since=self.since - length, until=self.until - length)

    @property
    def for_advice(self) -> "ReportFilters":
        return replace(self, since=self.until - timedelta(days=ADVICE_DAYS - 1))


class _FilterForm(parameters.ParameterForm):
    weeks = parameters.number(1, MAX_WEEKS)
    until = parameters.day()
    since = parameters.day()
    repository = parameters.text()
    group = parameters.choice(Grouping)
    tier = parameters.text()
    agent = parameters.text()
    everyone = parameters.flag()
    team = parameters.text()
    reviewer = parameters.text()
    checker = parameters.choice(Checker)
    mutation = parameters.choice(Strength)


def parse_filters(viewer: access.Viewer, params: Mapping[str, str]) -> ReportFilters:
    """`weeks` counts back from `until`; `since` wins over it. Raises ValueError with the cause."""
    given, zone = _FilterForm.read(params), site.time_zone()
    today = clock.now().astimezone(zone).date()
    weeks = given["weeks"] or DEFAULT_WEEKS
    until = given["until"] or today
    since = given["since"] or until - timedelta(weeks=weeks, days=-1)
    if since > until:
        raise ValueError(f"'since' ({since}) must not be after 'until' ({until}).")
    if until - since >= timedelta(weeks=MAX_WEEKS):
        raise ValueError(f"A report covers at most {MAX_WEEKS} weeks. Give a later 'since'.")
    group = given["group"]
    if group is Grouping.REVIEWER and not isinstance(viewer, User):
        raise ValueError(_PRIVATE)
    if group is Grouping.TEAM:
        require_team_access(viewer)
    return ReportFilters(
        since=since,
        until=until,
        today=today,
        zone=zone,
        repository_id=parameters.repository_id(given["repository"], viewer),
        tier=given["tier"].lower(),
        agent=given["agent"],
        everyone=given["everyone"],
        team=given["team"],
        reviewer_ids=_reviewer_ids(viewer, given["team"], given["reviewer"]),
        checker=given["checker"],
        mutation=given["mutation"],
        group=group,
    )


def require_team_access(viewer: access.Viewer) -> None:
    if not access.may_see_everyones_figures(viewer):
        raise ValueError("Figures by team are seen only by leads: they can give away one person's.")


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


def _reviewer_ids(viewer: access.Viewer, team_name: str, username: str) -> frozenset[int] | None:
    found: frozenset[int] | None = None
    if team_name:
        require_team_access(viewer)
        if (team := Team.objects.filter(name=team_name).first()) is None:
            raise ValueError(f"There is no team {team_name!r}.")
        found = frozenset(team.members.values_list("pk", flat=True))
    if username:
        reviewer = User.objects.filter(username__iexact=username).first()
        if not access.may_see_figures_about(viewer, reviewer or User()):
            raise ValueError(_PRIVATE)
        if reviewer is None:
            raise ValueError(f"There is no reviewer {username!r}.")
        found = frozenset({reviewer.pk}) if found is None else found & {reviewer.pk}
    return found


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
