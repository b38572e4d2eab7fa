from collections.abc import Iterable, Iterator

from django.http import Http404, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from reviewhub.core.web.listing import PageAddress
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.reports import adapters, queries
from reviewhub.reports.adapters import Value
from reviewhub.reports.queries.filters import NAMES, ReportFilters
from reviewhub.reports.web import lists, second_checks, tables


@require_safe
def table(request: SignedInRequest, table_name: str) -> HttpResponseBase:
    name = table_name.replace("-", "_")
    is_of_second_checks = name in (second_checks.SUMMARY, second_checks.ROWS)
    if not (name in tables.NAMES or is_of_second_checks):
        raise Http404
    address = PageAddress.of(request, NAMES)
    try:
        filters = queries.parse_filters(request.user, address.params)
        if is_of_second_checks:
            return _file(table_name, filters, second_checks.lines(name, request.user, filters))
    except ValueError as error:
        return lists.refusal(request, error)
    found = tables.Tables(queries.report(request.user, filters), filters, address)[name]
    return _file(table_name, filters, found.lines())


@require_safe
def rows(request: SignedInRequest) -> HttpResponseBase:
    try:
        asked = lists.listing(request)
    except ValueError as error:
        return lists.refusal(request, error)
    return _file(f"{asked.selection.figure}-rows", asked.filters, _lines(asked))


def _lines(asked: lists.RowListing) -> Iterator[list[Value]]:
    about, unit = asked.definition, asked.definition.unit
    # A list has only those of these columns that its definition names.
    optional = (about.detail, about.part, unit.name if unit else "", about.person)
    yield ["Day", "Pull", "Title", "Tier", "Agent", *filter(None, optional), "Link"]
    for row in asked.rows:
        amount = round(row.value / unit.size, 2) if unit else None
        extras = (row.detail, about.part_names.get(row.part), amount, row.person)
        yield [
            row.day.isoformat(),
            f"{row.repository}#{row.pull.number}",
            row.pull.title,
            row.tier,
            row.agent,
            *(extra for heading, extra in zip(optional, extras, strict=True) if heading),
            row.pull.page_url,
        ]


def _file(name: str, filters: ReportFilters, lines: Iterable[list[Value]]) -> StreamingHttpResponse:
    saved_as = f"{name}-{filters.since}-to-{filters.until}.csv"
    return StreamingHttpResponse(
        adapters.chunks(lines),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, saved_as)},
    )
