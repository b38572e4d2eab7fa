from dataclasses import replace
from functools import partial

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from reviewhub.core.queries import access
from reviewhub.core.web.listing import PageAddress
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.escapes.queries import escapes
from reviewhub.reports import queries
from reviewhub.reports.domain.answers import LEADS_ONLY
from reviewhub.reports.domain.report import Report, Withheld
from reviewhub.reports.queries.filters import NAMES, ReportFilters
from reviewhub.reports.web import advice, choices, wording
from reviewhub.reports.web.charts import splits, weekly
from reviewhub.reports.web.charts.chart import Chart, Link
from reviewhub.reports.web.headlines import headlines
from reviewhub.reports.web.links import rows_link
from reviewhub.reports.web.tables import Tables


@require_safe
def page(request: SignedInRequest) -> HttpResponse:
    address = PageAddress.of(request, NAMES)
    context: dict[str, object] = {
        "address": address,
        "choices": choices.for_user(request.user, address),
    }
    try:
        filters = queries.parse_filters(request.user, address.params)
    except ValueError as error:
        return render(request, "reports/page.html", {**context, "problem": error}, status=400)
    report = queries.report(request.user, filters)
    link, before = partial(rows_link, address), filters.before
    link_before = partial(link, since=before.since, until=before.until)
    context |= {
        "filters": filters,
        "period": wording.days(filters.since, filters.until),
        "period_before": wording.days(before.since, before.until),
        "is_empty": report.figures.is_empty and not any(report.recent_merges.values()),
        "suggested_escapes": escapes.count_suggested(request.user),
        "own_figures": report.figures.withheld and address.but(reviewer=request.user.username),
        "smallest_pool": access.SMALLEST_POOL,
        "headlines": headlines(report, link, link_before),
        "charts": _charts(report, filters, link),
        "tables": Tables(report, filters, address),
        **advice.context(report, filters, address, request.user),
    }
    return render(request, "reports/page.html", context)


def _charts(report: Report, filters: ReportFilters, link: Link) -> dict[str, Chart]:
    charts = {
        "catch_rate": weekly.catch_rate(report, link),
        "kinds": splits.kinds(report, link),
        "severities": splits.severities(report, link),
        "places": splits.places(report, link),
        "open_rate": weekly.open_rate(report, link),
        "grades": splits.grades(report, link),
        "minutes": weekly.minutes(report, link),
        "backlog": weekly.backlog(report, link),
        "escapes": splits.escapes(report, link),
        "ranking": splits.riskiest(report, link),
    }
    if filters.reviewer_ids is not None or filters.checker:
        why = "This has no reviewer. Clear the reviewer, team and independence filters to see it."
        for name in ("backlog", "ranking"):
            charts[name] = replace(charts[name], if_empty=why)
    if any(Withheld.OPEN_RATE in week.figures.withheld for week in report.weeks):
        why = "Only leads see a week in which few other people checked."
        for name in ("open_rate", "minutes"):
            chart = charts[name]
            charts[name] = replace(chart, meaning=f"{chart.meaning} {why}", if_empty=LEADS_ONLY)
    if Withheld.OPEN_RATE in report.figures.withheld:
        charts["grades"] = replace(charts["grades"], if_empty=LEADS_ONLY)
    return charts
