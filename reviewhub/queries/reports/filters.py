"""Which period and which pulls a report covers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from reviewhub.config import clock
from reviewhub.domain.figures import ADVICE_DAYS, ESCAPE_DAYS, Checker, Grouping
from reviewhub.domain.pull_evidence import Strength
from reviewhub.models import Team, User
from reviewhub.queries import access, parameters, site

DEFAULT_WEEKS = 12
MOST_WEEKS = 520
NAMES = ("weeks", "since", "until", *Grouping, "everyone", "group")


@dataclass(frozen=True, slots=True)
class Filters:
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
    def last_judged_merge(self) -> date:
        """A pull merged after this day may yet have an escape that counts."""
        return self.today - timedelta(days=ESCAPE_DAYS)

    @property
    def before(self) -> "Filters":
        length = self.until - self.since + timedelta(days=1)
        return replace(self, since=self.since - length, until=self.until - length)

    @property
    def for_advice(self) -> "Filters":
        return replace(self, since=self.until - timedelta(days=ADVICE_DAYS - 1))


def parse_filters(viewer: access.Viewer, params: Mapping[str, str]) -> Filters:
    """`weeks` counts back from `until`; `since` wins over it. Raises ValueError with the cause."""
    zone = site.time_zone()
    today = clock.now().astimezone(zone).date()
    weeks = parameters.number(params, "weeks", most=MOST_WEEKS) or DEFAULT_WEEKS
    until = parameters.day(params, "until") or today
    since = parameters.day(params, "since") or until - timedelta(weeks=weeks, days=-1)
    if since > until:
        raise ValueError(f"'since' ({since}) must not be after 'until' ({until}).")
    if until - since >= timedelta(weeks=MOST_WEEKS):
        raise ValueError(f"A report covers at most {MOST_WEEKS} weeks. Give a later 'since'.")
    repository = parameters.repository(params, viewer)
    group = parameters.choice(params, "group", Grouping)
    if group is Grouping.REVIEWER and not isinstance(viewer, User):
        raise ValueError(_PRIVATE)
    if group is Grouping.TEAM:
        require_team_access(viewer)
    return Filters(
        since=since,
        until=until,
        today=today,
        zone=zone,
        repository_id=repository.pk if repository else None,
        tier=parameters.text(params, "tier").lower(),
        agent=parameters.text(params, "agent"),
        everyone=parameters.flag(params, "everyone"),
        team=parameters.text(params, "team"),
        reviewer_ids=_reviewer_ids(viewer, params),
        checker=parameters.choice(params, "checker", Checker),
        mutation=parameters.choice(params, "mutation", Strength),
        group=group,
    )


_PRIVATE = "Figures about one reviewer are seen only by that reviewer and by leads."


def require_team_access(viewer: access.Viewer) -> None:
    if not access.may_see_everyones_figures(viewer):
        raise ValueError("Figures by team are seen only by leads: they can give away one person's.")


def _reviewer_ids(viewer: access.Viewer, params: Mapping[str, str]) -> frozenset[int] | None:
    found: frozenset[int] | None = None
    if name := parameters.text(params, "team"):
        require_team_access(viewer)
        if (team := Team.objects.filter(name=name).first()) is None:
            raise ValueError(f"There is no team {name!r}.")
        found = frozenset(team.members.values_list("pk", flat=True))
    if name := parameters.text(params, "reviewer"):
        reviewer = User.objects.filter(username__iexact=name).first()
        if not access.may_see_figures_about(viewer, reviewer or User()):
            raise ValueError(_PRIVATE)
        if reviewer is None:
            raise ValueError(f"There is no reviewer {name!r}.")
        found = frozenset({reviewer.pk}) if found is None else found & {reviewer.pk}
    return found
