from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date, timedelta

from reviewhub.core.queries.access import Viewer
from reviewhub.policy.queries import policies
from reviewhub.policy.queries.bugs import confirmed_escapes
from reviewhub.reports.domain.figures import Figure, Grouping
from reviewhub.reports.domain.report import Figures, Report, Week
from reviewhub.reports.domain.tallies import Sum
from reviewhub.reports.queries import groups, tallies
from reviewhub.reports.queries.filters import ReportFilters
from reviewhub.reports.queries.privacy import Privacy


def summary(viewer: Viewer, filters: ReportFilters) -> Figures:
    withheld = Privacy(viewer, filters, by="tier").withheld(filters.since, filters.until)
    return Sum(tallies.read(viewer, filters, by="tier").values()).figures().without(withheld)


def report(
    viewer: Viewer,
    filters: ReportFilters,
    *,
    is_shared: bool = False,
    unread: Collection[Figure] = (),
    ranks_only_period: bool = False,
) -> Report:
    """`is_shared` withholds what any reader but a lead must not see.

    The figures in `unread` come out empty, which spares a page that does not show them.
    With `ranks_only_period`, so may the earlier days' counts by score.
    """
    before, advice = filters.before, filters.for_advice
    starts = (filters.since, before.since, advice.since)
    span = replace(filters, since=min(starts))
    cuts = (*starts, *_mondays(filters))
    ranked_since = filters.since if ranks_only_period else None
    sums = tallies.read(
        viewer, span, by="tier", cuts=cuts, unread=unread, ranked_since=ranked_since
    )
    # After the tallies, so that a check submitted in between is not counted unseen.
    privacy = Privacy(viewer, span, by="tier", is_shared=is_shared)
    period = _within(sums, filters)
    by_tier = groups.by_key(period.items())
    records = groups.by_key(_within(sums, advice).items())
    order = _highest_first(by_tier.keys() | records.keys())
    whole, earlier = Sum(by_tier.values()), Sum(_within(sums, before).values())
    figures = whole.figures().without(privacy.withheld(filters.since, filters.until))
    tiers = groups.shown({t: by_tier[t] for t in order if t in by_tier}, privacy, filters)
    return Report(
        figures=figures,
        before=earlier.figures().without(privacy.withheld(before.since, before.until)),
        weeks=tuple(_weeks(period, filters, privacy)),
        tiers=tuple(groups.named(Grouping.TIER, tiers)),
        groups=groups.groups(viewer, filters, filters.group) if filters.group else (),
        riskiest=whole.riskiest(),
        records=tuple(
            records[tier].record(tier).without(privacy.withheld(advice.since, advice.until, tier))
            for tier in order
            if tier and tier in records
        ),
        tracks_escapes=figures.count(Figure.ESCAPES) > 0 or confirmed_escapes().exists(),
    )


def _within(sums: tallies.Sums, filters: ReportFilters) -> tallies.Sums:
    return {run: each for run, each in sums.items() if filters.since <= run[0] <= filters.until}


def _weeks(period: tallies.Sums, filters: ReportFilters, privacy: Privacy) -> Iterator[Week]:
    parts = defaultdict(list)
    for (day, _), part in period.items():
        parts[day - timedelta(days=day.weekday())].append(part)
    for monday in _mondays(filters):
        until = min(monday + timedelta(days=6), filters.until)
        since = max(monday, filters.since)
        figures = Sum(parts[monday]).figures()
        yield Week(since, until, figures.without(privacy.withheld(since, until)))


def _mondays(filters: ReportFilters) -> list[date]:
    """Those of the weeks that the period touches."""
    first = filters.since.toordinal() - filters.since.weekday()
    return [date.fromordinal(day) for day in range(first, filters.until.toordinal() + 1, 7)]


def _highest_first(tiers: Collection[str]) -> list[str]:
    """Those that the policy no longer has come last."""
    known = [tier.name for tier in reversed(policies.in_force().tiers) if tier.name in tiers]
    return known + sorted(set(tiers) - set(known))
