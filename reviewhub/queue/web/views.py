from urllib.parse import parse_qs

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.web.listing import PageAddress, Select, as_labelled_options, as_options, select
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.gate.domain.gate import Verdict
from reviewhub.queue.queries import filter_options, inbox, queue
from reviewhub.queue.queries.filter_options import Named
from reviewhub.queue.web import sections
from reviewhub.queue.web.lines import QueueViewer
from reviewhub.reviews.queries import follow_ups

_NARROWING = ("q", "repository", "tier", "agent", "verdict", "state", "section")
_PARAMETERS = (*_NARROWING, "everyone", "order", "page")
_ORDERS: dict[str, str] = {
    queue.Order.PRIORITY: "Most risk per minute",
    queue.Order.AGE: "Oldest first",
}


@require_safe
@vary_on_headers("HX-Request")
def page(request: SignedInRequest) -> HttpResponse:
    address = PageAddress.of(request, _PARAMETERS)
    try:
        filters, problem = queue.parse_filters(request.user, address.params), ""
    except ValueError as error:
        address, filters, problem = (
            PageAddress.of(request, ["page"]),
            queue.parse_filters(request.user, {}),
            str(error),
        )
    if filters.state is not PullState.OPEN:
        address = address.but(section="", order="")
    is_whole = not request.htmx or request.htmx.history_restore_request
    names = queue.repositories(request.user)
    shipped = follow_ups.count_listed(request.user, list(names)) if is_whole else 0
    arrange = sections.of_open if filters.state is PullState.OPEN else sections.of_ended
    listing = arrange(filters, address, QueueViewer(inbox.inbox_of(request.user), names))
    context = {
        "filters": filters,
        "problem": problem,
        "title": listing.title,
        "has_repositories": bool(names),
        "address": address,
        "pager": listing.pager,
        "tabs": listing.tabs,
        "groups": listing.groups,
        "troubles": queue.troubles(names),
        "is_narrowed": any(name in address.params for name in _NARROWING),
        "with_everyone": address.but(everyone="1", page=""),
    }
    if is_whole:
        context["selects"] = _selects(address, filters, names)
        context["shipped"] = shipped
        return render(request, "queue/page.html", context)
    is_filtering = request.htmx.trigger == "filters"
    if is_filtering and _state_shown(request) != filters.state:
        context["selects"] = _selects(address, filters, names)
    response = render(request, "queue/refresh.html", context)
    if is_filtering:
        response["HX-Replace-Url"] = str(address)
    return response


def _state_shown(request: SignedInRequest) -> str:
    """Before this request changes it."""
    query = (request.htmx.current_url or "").partition("?")[2]
    return parse_qs(query).get("state", [PullState.OPEN])[0]


def _selects(
    address: PageAddress, filters: queue.QueueFilters, names: dict[int, Named]
) -> dict[str, Select]:
    in_use = filter_options.in_use(names, filters.state)
    ended = as_labelled_options([PullState.MERGED, PullState.CLOSED])
    if filters.state is PullState.OPEN:
        address = address.but(state="")
    if filters.order is queue.Order.RISK:
        address = address.but(order="")
    orders = [select(address, "order", "Riskiest first", _ORDERS)]
    selects = [
        select(
            address, "repository", "All repositories", as_options(n.name for n in names.values())
        ),
        select(address, "tier", "Any tier", as_labelled_options(in_use.tiers)),
        select(address, "agent", "Any agent", as_options(in_use.agents)),
        select(address, "verdict", "Any verdict", as_labelled_options(Verdict)),
        select(address, "state", "Open", ended),
        *(orders if filters.state is PullState.OPEN else []),
    ]
    return {each.name: each for each in selects}


urlpatterns = [path("", page, name="queue")]
