"""The team's own pulls and minutes, as the budget's model takes them. Every read is capped."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import timedelta
from math import inf

from django.db.models import Exists, OuterRef, Sum

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries import access, repositories, site
from reviewhub.models import HumanCheck, Pull, Repository, Site, User
from reviewhub.policy.domain.placement import place
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.shares import CutOffs, RecentScores
from reviewhub.policy.queries import cut_offs, past
from reviewhub.policy.queries.bugs import standing_bugs
from reviewhub.reports.domain import budget
from reviewhub.reports.domain.budget import CheckedPull, RepositoryPulls, ScoredPull, Workload
from reviewhub.reports.domain.report import Report
from reviewhub.reports.queries.figures import summary
from reviewhub.reports.queries.filters import ReportFilters

MAX_CHECKS = 2000
_LATELY = timedelta(weeks=4)
_HANDED_OVER_FOR = timedelta(weeks=1)


def workload(viewer: User, policy: Policy) -> Workload:
    """Of the repositories that the viewer may see. `policy` is the one in force."""
    seen = repositories.connected().filter(pk__in=access.repositories(viewer))
    by_name = {each.full_name: each for each in seen}
    known = past.recent(policy.line_patterns)
    narrowed = {name: policy.for_repository(name) for name in by_name}
    scored = defaultdict(list)
    for pull in known.backtest.merged:
        if (own := narrowed.get(name := pull.subject.change.repository)) is None:
            continue
        # No score reaches a higher tier here, so only a rule can put it in one.
        placed = place(pull.subject, own, CutOffs((0, *(inf for _ in own.tiers[1:]))))
        if placed.origin.agent or pull.checks_every_pull:
            scored[name].append(ScoredPull(placed.assessment.score, own.tiers.index(placed.tier)))
    recent = cut_offs.recent([by_name[name] for name in scored], policy)
    return Workload(
        [
            RepositoryPulls(
                name,
                RecentScores(recent[by_name[name].pk].scores.values()),
                pulls,
                is_enforced=by_name[name].is_enforced,
            )
            for name, pulls in scored.items()
        ],
        weekly=_merges_a_week(known) / (len(known.backtest.merged) or 1),
        checked=list(_checked(by_name.values(), narrowed)),
        checked_again=site.current().second_check_percent / 100,
    )


def sees_everything(viewer: User) -> bool:
    return not Repository.objects.exclude(pk__in=access.repositories(viewer)).exists()


def overload_in(report: Report, filters: ReportFilters, settings: Site) -> str:
    """From a report that covers last week, with no query."""
    for week in report.weeks:
        is_whole = (week.until - week.since).days == 6
        if is_whole and 0 < (filters.today - week.until).days <= 7:
            # That week ran, at least in part, under the policy from before the proposal.
            applied = settings.budget_applied_at
            if not (applied and applied.astimezone(filters.zone).date() >= week.since):
                return budget.overload(week.figures, settings.budget_hours)
    return ""


def overload_last_week(viewer: User, settings: Site) -> str:
    if settings.budget_hours is None:
        return ""
    zone = site.time_zone()
    today = clock.now().astimezone(zone).date()
    monday = today - timedelta(days=today.weekday() + 7)
    week = ReportFilters(monday, monday + timedelta(days=6), today=today, zone=zone)
    return budget.overload(summary(viewer, week), settings.budget_hours)


def is_handed_over(settings: Site) -> bool:
    at = settings.budget_handed_over_at
    return at is not None and clock.age(at) < _HANDED_OVER_FOR


def _merges_a_week(known: past.Past) -> float:
    """The faster of two paces, so that a growing load is not averaged away."""
    lately = Pull.objects.filter(
        repository__in=repositories.connected(),
        state=PullState.MERGED,
        ended_at__gte=clock.now() - _LATELY,
    )
    return max(known.merged * 7 / known.days, lately.count() * 7 / _LATELY.days)


def _checked(seen: Collection[Repository], policies: dict[str, Policy]) -> Iterator[CheckedPull]:
    """Ended pulls only, since an open one may yet come back for another look."""
    names = {each.pk: each.full_name for each in seen}
    since = clock.now() - timedelta(days=past.DAYS)
    newest = HumanCheck.objects.filter(submitted_at__gte=since).order_by("-submitted_at")
    keys = set(newest.values_list("pull", flat=True)[:MAX_CHECKS])
    submitted = HumanCheck.objects.filter(pull__in=keys, submitted_at__isnull=False)
    seconds = dict(submitted.values_list("pull").annotate(Sum("seconds")))
    pulls = Pull.objects.filter(pk__in=keys).annotate(
        had_bug=Exists(standing_bugs().filter(pull=OuterRef("pk")))
    )
    rows = pulls.values_list("pk", "repository", "state", "score", "tier", "had_bug")
    for key, repository, state, score, tier, had_bug in rows:
        if repository in names and state != PullState.OPEN:
            needed = policies[names[repository]].terms(tier, is_drawn=True).sign_offs
            minutes = seconds[key] / 60 / max(needed, 1)
            yield CheckedPull(score, minutes, had_bug, is_merged=state == PullState.MERGED)
