"""The list behind a number of the report."""

from dataclasses import dataclass

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from reviewhub.core.web.listing import PageAddress, paginate
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.reports.domain.figures import Grouping
from reviewhub.reports.queries import filters as report_filters
from reviewhub.reports.queries import rows as rows_queries
from reviewhub.reports.web import definitions, links
from reviewhub.reports.web.definitions import Definition
from reviewhub.reports.web.tables.cells import amount


@dataclass(frozen=True, slots=True)
class RowListing:
    address: PageAddress
    filters: report_filters.ReportFilters
    selection: rows_queries.Selection
    definition: Definition
    rows: rows_queries.Rows


def listing(request: SignedInRequest) -> RowListing:
    """Raises ValueError with the cause."""
    address = PageAddress.of(request, (*rows_queries.NAMES, *report_filters.NAMES, "page"))
    filters = report_filters.parse_filters(request.user, address.params)
    selection = rows_queries.parse_selection(address.params)
    found = rows_queries.Rows(request.user, filters, selection)
    return RowListing(address, filters, selection, definitions.of(selection), found)


def refusal(request: SignedInRequest, problem: ValueError) -> HttpResponse:
    return render(request, "reports/rows_refused.html", {"problem": problem}, status=400)


@require_safe
def page(request: SignedInRequest) -> HttpResponse:
    try:
        asked = listing(request)
    except ValueError as error:
        return refusal(request, error)
    pager = paginate(asked.rows, request.GET)
    shown, definition = pager.object_list, asked.definition
    params, unit = asked.address.but(page="").params, definition.unit
    context = {
        "definition": definition,
        "filters": asked.filters,
        "in_force": _in_force(asked),
        "pager": pager,
        "is_own": asked.rows.is_own,
        "lines": [
            (
                row,
                definition.part_names.get(row.part, ""),
                amount(row.value / unit.size, "").text if unit else "",
            )
            for row in shown
        ],
        "has_names": bool(definition.person) and any(row.person for row in shown),
        "report": PageAddress(links.REPORT, params).but(**dict.fromkeys(rows_queries.NAMES, "")),
        "download": PageAddress(links.ROWS_FILE, params),
    }
    return render(request, "reports/rows_page.html", context)


def filters_in_words(address: PageAddress) -> list[str]:
    params = address.params
    return [f"{name.capitalize()}: {params[name]}" for name in Grouping if name in params]


def _in_force(asked: RowListing) -> list[str]:
    named = filters_in_words(asked.address)
    return [*named, f"No {asked.selection.without}"] if asked.selection.without else named
