"""The report's record of each tier, set against the policy in force."""

from collections.abc import Mapping

from reviewhub.core.domain.tiers import Tier
from reviewhub.models import Repository
from reviewhub.policy.queries import policies
from reviewhub.reports.domain.advice import Advice
from reviewhub.reports.domain.report import Figures, Report, TierRecord
from reviewhub.reports.queries.filters import ReportFilters


def tiers_in_force(filters: ReportFilters) -> tuple[dict[str, Tier], str]:
    """By name, lowest first; and the override that sets them, if one does."""
    shared = policies.in_force()
    if not (filters.repository_id and shared.overrides):
        return {tier.name: tier for tier in shared.tiers}, ""
    name = Repository.objects.select_related("connection").get(pk=filters.repository_id).full_name
    override = shared.override_for(name)
    tiers = shared.for_repository(name).tiers
    return {tier.name: tier for tier in tiers}, override.repository if override else ""


def advice_per_tier(
    report: Report, filters: ReportFilters, tiers: Mapping[str, Tier], break_even: float
) -> list[Advice]:
    """Highest first. A tier that the policy has dropped stays while it has checked pulls."""
    records = {each.tier: each for each in report.records}
    checked = {each.key: each.figures.catch_rate.of for each in report.tiers}
    dropped = [
        name
        for name, record in records.items()
        if name and name not in tiers and record.figures.catch_rate.of
    ]
    return [
        Advice(
            records.get(name) or TierRecord(name, Figures(), 0, None),
            break_even,
            is_sampled=name in tiers and not tiers[name].sign_offs,
            is_highest=name == list(tiers)[-1],
            pulls_per_week=checked.get(name, 0) / report.weeks_in_use,
        )
        for name in (*reversed(list(tiers)), *dropped)
        if filters.tier in ("", name)
    ]
