from functools import partial

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from reviewhub.core.queries import access
from reviewhub.core.web.listing import PageAddress
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.models import User
from reviewhub.reports import queries
from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.domain.report import Report
from reviewhub.reports.queries import entries
from reviewhub.reports.queries.filters import NAMES, ReportFilters
from reviewhub.reports.web import advice, choices, overview, second_checks, tabs, wording
from reviewhub.reports.web.charts import Charts
from reviewhub.reports.web.headlines import headlines
from reviewhub.reports.web.links import download_link, rows_link
from reviewhub.reports.web.tables import Tables

# These have a tally for each second or score, so they are read only for the tabs that show them.
_HISTOGRAMS = {
    Figure.FIRST_CHECKS: ("time", "figures"),
    Figure.RANKED_PULLS: ("misses",),
    Figure.RANKED_BUGS: ("misses",),
}


@require_safe
def page(request: SignedInRequest, tab: str) -> HttpResponse:
    address = PageAddress.of(request, NAMES)
    context: dict[str, object] = {
        "address": address,
        "choices": choices.for_user(request.user, address),
        "tabs": tabs.around(address, request.user),
    }
    try:
        filters = queries.parse_filters(request.user, address.params)
    except ValueError as error:
        return render(request, "reports/base.html", {**context, "problem": error}, status=400)
    report = queries.report(request.user, filters, unread=_unread_by(tab), ranks_only_period=True)
    figures = report.figures
    is_empty = figures.is_empty and not any(figures.recent_merges.values())
    may_be_new = tab == tabs.OVERVIEW and not (address.params or figures.checks or figures.catches)
    if may_be_new and not entries.has_any_check(request.user):
        return render(request, "reports/first_steps.html", {**context, "has_tabs": not is_empty})
    context |= {
        "filters": filters,
        "period": wording.days(filters.since, filters.until),
        "is_empty": is_empty,
        "own_figures": figures.withheld and address.but(reviewer=request.user.username),
        "smallest_pool": access.SMALLEST_POOL,
        "charts": Charts(report, filters, partial(rows_link, address)),
        "tables": Tables(report, filters, address),
        **_of_tab(tab, report, filters, address, request.user),
    }
    return render(request, f"reports/tabs/{tab}.html", context)


def _unread_by(tab: str) -> list[Figure]:
    return [figure for figure, shown_on in _HISTOGRAMS.items() if tab not in shown_on]


def _of_tab(
    tab: str, report: Report, filters: ReportFilters, address: PageAddress, user: User
) -> dict[str, object]:
    """What it shows besides charts and tables."""
    match tab:
        case tabs.OVERVIEW:
            return overview.context(report, filters, address, user)
        case "catches":
            return {"has_tests": report.figures.count(Figure.CATCH_TESTS) > 0}
        case "advice":
            return advice.context(report, filters, address, user)
        case "misses":
            return {
                "hidden_bugs": advice.in_the_low_tier(report, filters, address),
                **second_checks.context(user, filters, address),
                "hidden_bugs_download": download_link(address, "hidden_bugs"),
            }
        case "figures":
            link, before = partial(rows_link, address), filters.before
            link_before = partial(link, since=before.since, until=before.until)
            return {
                "period_before": wording.days(before.since, before.until),
                "headlines": headlines(report, link, link_before),
            }
    return {}
