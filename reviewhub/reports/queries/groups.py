"""The period's figures, group by group. Ordered by name, since there is no leaderboard."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from reviewhub.core.queries import access
from reviewhub.models import Team, User
from reviewhub.queue.queries import filter_options
from reviewhub.reports.domain.figures import Figure, Grouping
from reviewhub.reports.domain.report import Figures, Group
from reviewhub.reports.domain.tallies import Sum
from reviewhub.reports.queries import tallies
from reviewhub.reports.queries.filters import ReportFilters
from reviewhub.reports.queries.privacy import Privacy

_COLUMNS = {
    Grouping.REPOSITORY: "repository_id",
    Grouping.TEAM: "reviewer_id",
    Grouping.REVIEWER: "reviewer_id",
}
_NAMES = {
    Grouping.TIER: {"": "Not scored"},
    Grouping.AGENT: {"": "People"},
    Grouping.CHECKER: {"": "Not known", "self": "Self-check", "independent": "Independent"},
    Grouping.MUTATION: {"": "No mutation score", "strong": "Strong", "weak": "Weak"},
}


def groups(viewer: access.Viewer, filters: ReportFilters, grouping: Grouping) -> tuple[Group, ...]:
    column = _COLUMNS.get(grouping, grouping.value)
    sums = by_key(tallies.read(viewer, filters, by=column).items())
    figures = shown(sums, Privacy(viewer, filters, by=column), filters)
    if grouping is Grouping.REPOSITORY:
        names = filter_options.repository_names(access.repositories(viewer))
        found = [Group(names[pk], names[pk], each) for pk, each in figures.items()]
    elif grouping is Grouping.TEAM:
        found = list(_teams(filters, sums))
    elif grouping is Grouping.REVIEWER:
        found = [
            Group(user.username, user.username, figures[user.pk])
            for user in User.objects.filter(pk__in=sums)
            if access.may_see_figures_about(viewer, user)
        ]
    else:
        found = named(grouping, figures)
    # Of what belongs to nobody, the table has a column only for merges.
    if None in figures and figures[None].count(Figure.MERGES):
        found.append(Group("", "No reviewer", figures[None], lacks=Grouping.REVIEWER))
    return tuple(sorted(found, key=lambda group: (not group.key, group.name.lower())))


def by_key(sums: Iterable[tuple[tuple[Any, Any], Sum]]) -> dict[Any, Sum]:
    parts = defaultdict(list)
    for (_, key), part in sums:
        parts[key].append(part)
    return {key: Sum(each) for key, each in parts.items()}


def shown(sums: Mapping[Any, Sum], privacy: Privacy, filters: ReportFilters) -> dict[Any, Figures]:
    return {
        key: each.figures().without(privacy.withheld(filters.since, filters.until, key))
        for key, each in sums.items()
    }


def named(grouping: Grouping, figures: Mapping[str, Figures]) -> list[Group]:
    names = _NAMES[grouping]
    return [Group(key, names.get(key, key), each) for key, each in figures.items()]


def _teams(filters: ReportFilters, by_reviewer: Mapping[int | None, Sum]) -> Iterator[Group]:
    """Someone in two teams counts in both, and each of those rows names them."""
    teams = Team.objects.filter(name=filters.team) if filters.team else Team.objects.all()
    working = {
        team.name: [user for user in team.members.all() if user.pk in by_reviewer]
        for team in teams.prefetch_related("members")
    }
    rows_of = Counter(user.pk for users in working.values() for user in users)
    for name, users in working.items():
        if users or filters.reviewer_ids is None:
            figures = Sum(by_reviewer[user.pk] for user in users).figures()
            shared = sorted(user.username for user in users if rows_of[user.pk] > 1)
            yield Group(name, name, figures, shared=tuple(shared))
    if rest := [each for pk, each in by_reviewer.items() if pk and pk not in rows_of]:
        yield Group("", "In no team", Sum(rest).figures())
