"""The report's first screen."""

from itertools import islice

from django.utils.safestring import SafeString

from reviewhub.core.queries import access, site
from reviewhub.core.web.listing import PageAddress
from reviewhub.escapes.queries import escapes
from reviewhub.models import Site, User
from reviewhub.reports.domain import overview
from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.domain.overview import NextStep, StepTarget
from reviewhub.reports.domain.report import Report
from reviewhub.reports.domain.sentences import Counted
from reviewhub.reports.queries import budget
from reviewhub.reports.queries.advice import advice_per_tier, tiers_in_force
from reviewhub.reports.queries.filters import ReportFilters
from reviewhub.reports.queries.rows import Rows, Selection
from reviewhub.reports.web import second_checks, tabs
from reviewhub.reports.web.links import link_to, linked, policy_link, rows_link
from reviewhub.second_checks.queries import results

LATEST_CATCHES = 4
_POLICY_PAGES = {StepTarget.TIERS: "tiers", StepTarget.CHECKLIST: "checklist"}


def context(
    report: Report, filters: ReportFilters, address: PageAddress, user: User
) -> dict[str, object]:
    tiers, override = tiers_in_force(filters)
    settings = site.current()
    advice = advice_per_tier(report, filters, tiers, settings.break_even_percent / 100)
    caught, cost, got_past = overview.key_figures(report)
    misses = results.misses(user, filters).rate
    missed = second_checks.sentence(misses, address) if misses else SafeString()
    may_decide = access.may_decide_escapes(user)
    suggested = escapes.count_suggested(user, filters.repository_id) if may_decide else 0
    about_budget = _about_budget(report, filters, settings, user)
    steps = overview.next_steps(
        report, advice, suggested_escapes=suggested, about_budget=about_budget
    )
    return {
        "site_settings": settings,
        "key_figures": [
            (caught, linked(caught.evidence, address)),
            (cost, linked(cost.evidence, address)),
            (got_past, linked(got_past.evidence, address) + missed),
        ],
        "trend_table": tabs.address_of("catches", address),
        "latest_catches": Rows(user, filters, Selection(Figure.CATCHES))[:LATEST_CATCHES],
        "all_catches": rows_link(address, Figure.CATCHES),
        "next_steps": [
            (step.reason, *_button(step, address, user, override))
            for step in islice(steps, overview.MAX_STEPS)
        ],
    }


def _about_budget(report: Report, filters: ReportFilters, settings: Site, user: User) -> str:
    if access.may_administer(user) and budget.is_handed_over(settings):
        return "A lead asks you to apply the budget's proposal."
    is_lead = access.may_see_everyones_figures(user)
    return budget.overload_in(report, filters, settings) if is_lead else ""


def _button(step: NextStep, address: PageAddress, user: User, override: str) -> tuple[str, str]:
    """Its words and its address."""
    if isinstance(step.place, Counted):
        return step.button, link_to(step.place, address)
    if step.place is StepTarget.BUDGET:
        return step.button, str(tabs.address_of(tabs.BUDGET, address))
    if step.place is StepTarget.ESCAPES:
        chosen = address.params.get("repository")
        return step.button, str(PageAddress("/escapes/", {"repository": chosen} if chosen else {}))
    if not access.may_administer(user):
        return "See the advice", str(tabs.address_of("advice", address))
    return step.button, policy_link(_POLICY_PAGES[step.place], override)
