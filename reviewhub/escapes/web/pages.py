from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_safe

from reviewhub.core.actions import openings
from reviewhub.core.queries import access, repositories, site
from reviewhub.core.web import listing
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.escapes.domain.escapes import EscapeSource, EscapeState
from reviewhub.escapes.queries import coverage, escapes
from reviewhub.gate.domain.stages import Outcome

MAX_SUGGESTIONS_ON_TOP = 10

_REVIEWED: dict[str, str] = {
    Outcome.VISITED: "Signed with a visit",
    Outcome.UNVISITED: "Signed without a visit",
    Outcome.NO_ENVIRONMENT: "Signed with no environment",
    Outcome.NOT_REQUIRED: "No check required",
    Outcome.WAIVED: "Waived",
    Outcome.BYPASSED: "Bypassed the gate",
}
_STATES: dict[str, str] = {EscapeState.SUGGESTED: "Suggested", EscapeState.DISMISSED: "Dismissed"}
_WAYS: dict[str, str] = {
    EscapeSource.API: "through the API",
    EscapeSource.IMPORT: "from a file",
    EscapeSource.SECOND_CHECK: "by a second check",
}


@require_safe
def index(request: SignedInRequest) -> HttpResponse:
    address = listing.PageAddress.of(request, ["repository", "state", "page"])
    visible, problem = escapes.visible(request.user), ""
    seen = access.repositories(request.user)
    try:
        if name := address.params.get("repository"):
            visible = visible.filter(pull__repository=repositories.named(name, seen))
    except LookupError as cause:
        visible, problem = visible.none(), str(cause)
    state = address.params.get("state", "")
    if state not in _STATES:
        state, address = EscapeState.CONFIRMED, address.but(state="")
    rows = visible.filter(state=state).select_related("recorded_by")
    pager = listing.paginate(rows, request.GET)
    suggested = visible.filter(state=EscapeState.SUGGESTED).select_related("recorded_by")
    if state != EscapeState.CONFIRMED:
        suggested = suggested.none()
    names = {each.full_name: each.path for each in seen.select_related("connection")}
    if len(set(names.values())) < len(names):
        names = listing.as_options(names)
    context = {
        "problem": problem,
        "state": state,
        "rows": [(each, _REVIEWED.get(each.pull.outcome, "")) for each in pager],
        "pager": pager,
        "suggestions": suggested[:MAX_SUGGESTIONS_ON_TOP],
        "suggested": suggested.count(),
        "all_suggestions": address.but(state=EscapeState.SUGGESTED, page=""),
        "selects": [
            listing.select(address, "repository", "All repositories", dict(sorted(names.items()))),
            listing.select(address, "state", "Confirmed", _STATES),
        ],
        "may_decide": access.may_decide_escapes(request.user),
    }
    return render(request, "escapes/index.html", context, status=404 if problem else 200)


@require_safe
def page(request: SignedInRequest, escape_id: int) -> HttpResponse:
    escape = get_object_or_404(escapes.visible(request.user), pk=escape_id)
    if site.current().second_check_percent:
        # This page shows the first check too.
        openings.note(pull=escape.pull, viewer=request.user)
    context = {
        "escape": escape,
        "pull": escape.pull,
        "way": _WAYS.get(escape.source, ""),
        "reviewed": _REVIEWED.get(escape.pull.outcome, ""),
        "merged_on": (merged_on := escapes.merge_day(escape.pull)),
        "days_later": (escape.found_on - merged_on).days,
        "coverage": coverage.of_pull(request.user, escape.pull),
        "others": escape.pull.escapes.exclude(pk=escape.pk).exclude(state=EscapeState.DISMISSED),
        "may_decide": access.may_decide_escapes(request.user),
    }
    return render(request, "escapes/escape.html", context)


urlpatterns = [path("", index, name="index"), path("<int:escape_id>/", page, name="escape")]
