"""Making a link for `reviewhub try`, the calls that the command makes, and its transcripts."""

import shlex
from collections.abc import Callable
from functools import wraps

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from reviewhub.config import rates
from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import access
from reviewhub.core.web import limits
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.models import Pull, Transcript
from reviewhub.models.fields import UnreadableSecret
from reviewhub.recipes.domain.try_links import NEEDS_ENGINE
from reviewhub.recipes.queries import archives
from reviewhub.reviews.actions import probes, try_links
from reviewhub.reviews.web import fields
from reviewhub.reviews.web.page import form_view

_TEXT = "text/plain; charset=utf-8"
_STATUSES: dict[type, int] = {try_links.LinkExpired: 410, try_links.EngineMissing: NEEDS_ENGINE}


@never_cache
@form_view("open")
def make_link(request: SignedInRequest, pull: Pull) -> HttpResponse:
    revision_id = fields.required_id(request.POST, "revision")
    link = try_links.make_link(pull=pull, reviewer=request.user, revision_id=revision_id)
    context = {"pull": pull, "command": f"reviewhub try {shlex.quote(link)}"}
    return render(request, "reviews/try_link.html" + "#command" * bool(request.htmx), context)


@require_safe
def explain(request: SignedInRequest) -> HttpResponse:
    """For someone who opened the link in a browser."""
    return render(request, "reviews/try_link.html")


@require_safe
@never_cache
def transcript(request: SignedInRequest, visit_id: int) -> HttpResponse:
    visible = Transcript.objects.filter(visit__human_check__pull__in=access.pulls(request.user))
    found = get_object_or_404(visible, visit=visit_id)
    context = {"transcript": found, "check": found.visit.human_check}
    return render(request, "reviews/transcript.html", context)


def _from_command(
    handler: Callable[[HttpRequest], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    """CSRF does not apply: no cookie is read, and only the token or key authenticates."""

    @login_not_required
    @csrf_exempt
    @require_POST
    @never_cache
    @wraps(handler)
    def view(request: HttpRequest) -> HttpResponseBase:
        try:
            rates.TRY_CALLS.spend(limits.address_of(request))
            return handler(request)
        except (Refused, UnreadableSecret) as cause:
            return HttpResponse(str(cause), _TEXT, status=_STATUSES.get(type(cause), 422))
        except rates.RateLimitExceeded as cause:
            return HttpResponse(str(cause), _TEXT, status=429, headers=cause.headers)

    return view


@_from_command
def start(request: HttpRequest) -> HttpResponse:
    local = try_links.spend_link(
        token=request.POST.get("token", ""),
        has_engine=bool(request.POST.get("has_engine")),
        has_terminal=bool(request.POST.get("has_terminal")),
    )
    return HttpResponse(local.model_dump_json(), "application/json")


@_from_command
def source(request: HttpRequest) -> HttpResponseBase:
    archive = try_links.ask_for_source(key=request.POST.get("key", ""))
    if not archive.is_ready:
        return HttpResponse(status=202)
    headers = {"Content-Length": str(archive.size)}
    return StreamingHttpResponse(archives.content(archive), "application/gzip", headers=headers)


@_from_command
def open_visit(request: HttpRequest) -> HttpResponse:
    origin = request.POST.get("origin", "")
    visit = try_links.open_visit(key=request.POST.get("key", ""), origin=origin)
    return HttpResponse(probes.hand_over(visit=visit).removeprefix(origin), _TEXT)


@_from_command
def attach(request: HttpRequest) -> HttpResponse:
    try_links.attach_transcript(key=request.POST.get("key", ""), text=request.POST.get("text", ""))
    return HttpResponse(status=204)


urlpatterns = [
    path("pulls/<int:pull_id>/try-link/", make_link, name="pull-try-link"),
    path("visits/<int:visit_id>/transcript/", transcript, name="transcript"),
    path("try/", explain, name="try"),
    path("try/start", start, name="try-start"),
    path("try/source", source, name="try-source"),
    path("try/visit", open_visit, name="try-visit"),
    path("try/transcript", attach, name="try-transcript"),
]
