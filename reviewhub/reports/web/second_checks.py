"""What people miss, on the report, as a list and as a file."""

from collections.abc import Iterator

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from reviewhub.core.web.listing import PageAddress, paginate, positions
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.models import User
from reviewhub.reports.adapters import Value
from reviewhub.reports.domain.sentences import share
from reviewhub.reports.domain.statistics import Rate
from reviewhub.reports.queries.filters import NAMES, ReportFilters, parse_filters
from reviewhub.reports.web import lists, tabs
from reviewhub.reports.web.definitions import Definition
from reviewhub.reports.web.links import REPORT, download_link
from reviewhub.second_checks.queries import results

LATEST = 5
SUMMARY, ROWS = "second_checks", "second_check_rows"
_DEFINITION = Definition(
    "Second checks",
    "Signed-off pulls that a second person checked again. "
    "Each counts on the day of the second check.",
)


def context(user: User, filters: ReportFilters, address: PageAddress) -> dict[str, object]:
    found = results.misses(user, filters)
    bugs = results.missed_bugs().filter(second_check__in=results.counted(user, filters))
    pull = "second_check__pull"
    latest = bugs.order_by("-pk").values_list(
        "title", pull, f"{pull}__repository__path", f"{pull}__number"
    )
    return {
        "misses": found,
        "miss_share": share(found.rate) if found.rate else "",
        "latest_misses": latest[:LATEST] if found.rate else (),
        "miss_rows": _rows_address(address),
        "misses_download": download_link(address, SUMMARY),
    }


def lines(name: str, user: User, filters: ReportFilters) -> list[list[Value]]:
    """Raises ValueError where the figure is withheld."""
    rate = _rate_or_refusal(user, filters)
    if name == ROWS:
        return list(_rows(user, filters))
    table: list[list[Value]] = [
        ["Second checks", "Found a missed bug", "Share (%)", "95% low (%)", "95% high (%)"]
    ]
    if rate:
        shares = (round(100 * each, 1) for each in (rate.value or 0, rate.low, rate.high))
        table.append([rate.of, rate.count, *shares])
    return table


@require_safe
def rows_page(request: SignedInRequest) -> HttpResponse:
    address = PageAddress.of(request, NAMES)
    try:
        filters = parse_filters(request.user, address.params)
        _rate_or_refusal(request.user, filters)
    except ValueError as error:
        return lists.refusal(request, error)
    counted = results.counted(request.user, filters)
    pager = paginate(counted, request.GET)
    shown = {
        "definition": _DEFINITION,
        "filters": filters,
        "in_force": lists.filters_in_words(address),
        "pager": pager,
        "lines": list(results.listed(counted[positions(pager)], filters.zone)),
        "report": tabs.address_of("misses", address),
        "download": download_link(address, ROWS),
    }
    return render(request, "second_checks/rows.html", shown)


def sentence(rate: Rate, address: PageAddress) -> SafeString:
    """For the overview."""
    return format_html(
        ' <a href="{}">{}</a> second checks found a missed bug: {}.',
        _rows_address(address),
        f"{rate.count:,} of {rate.of:,}",
        share(rate),
    )


def _rows_address(address: PageAddress) -> PageAddress:
    return PageAddress(f"{REPORT}misses/rows/", address.params)


def _rate_or_refusal(user: User, filters: ReportFilters) -> Rate | None:
    found = results.misses(user, filters)
    if found.why_withheld:
        raise ValueError(found.why_withheld)
    return found.rate


def _rows(user: User, filters: ReportFilters) -> Iterator[list[Value]]:
    yield ["Day", "Pull", "Title", "Found a missed bug"]
    for row in results.listed(results.counted(user, filters), filters.zone):
        yield [row.day.isoformat(), row.reference, row.title, "Yes" if row.found_a_bug else "No"]
