"""The probe's scripts, and the calls that it makes from a preview on another origin."""

from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.contrib.staticfiles import finders
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe
from pydantic import ValidationError
from rjsmin import jsmin

from reviewhub.accounts.queries.sign_in import digest_of
from reviewhub.config import rates
from reviewhub.core.web import limits
from reviewhub.reviews.actions import probes
from reviewhub.reviews.domain.recordings import Recording
from reviewhub.reviews.domain.visits import ProbeReport
from reviewhub.reviews.web import drafts

# The most that a browser sends with `keepalive`.
BODY_LIMIT = 64 * 1024
# Browsers send no credentials to a wildcard.
_ANY_ORIGIN = {"Access-Control-Allow-Origin": "*"}
_SCRIPT_HEADERS = {**_ANY_ORIGIN, "Cache-Control": "public, max-age=3600"}
_JAVASCRIPT = "text/javascript; charset=utf-8"


class _Counts(forms.Form):
    seconds = forms.FloatField(min_value=0, required=False)
    clicks = forms.IntegerField(min_value=0, required=False)
    inputs = forms.IntegerField(min_value=0, required=False)


@login_not_required
@require_safe
def script(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_compact_script(), _JAVASCRIPT, headers=_SCRIPT_HEADERS)


@login_not_required
@require_safe
def module(request: HttpRequest, file: str) -> HttpResponse:
    """The recorder's files, which the probe imports during a visit."""
    if not (found := finders.find(f"reviews/probe/{file}.js")):
        raise Http404
    return HttpResponse(Path(found).read_bytes(), _JAVASCRIPT, headers=_SCRIPT_HEADERS)


@cache
def _compact_script() -> str:
    return str(jsmin(Path(str(finders.find("reviews/probe.js"))).read_text("utf-8")))


def _from_preview(
    handler: Callable[[HttpRequest, QueryDict], HttpResponse],
) -> Callable[..., HttpResponse]:
    """CSRF does not apply: no cookie is read, and only the token or key authenticates."""

    @login_not_required
    @csrf_exempt
    @require_POST
    @wraps(handler)
    def view(request: HttpRequest) -> HttpResponse:
        try:
            if limits.declared_bytes(request) > BODY_LIMIT:
                response = _refusal(f"A report may have {BODY_LIMIT:,} bytes at most.", 413)
            else:
                response = handler(request, QueryDict(request.body))
        except probes.VisitExpired as cause:
            response = _refusal(str(cause), 410)
        except rates.RateLimitExceeded as cause:
            response = _refusal(str(cause), 429)
            response["Retry-After"] = cause.headers["Retry-After"]
        for name, value in _ANY_ORIGIN.items():
            response[name] = value
        return response

    return view


def _refusal(cause: str, status: int) -> HttpResponse:
    return HttpResponse(cause, "text/plain; charset=utf-8", status=status)


@_from_preview
def exchange_token(request: HttpRequest, sent: QueryDict) -> HttpResponse:
    rates.PROBE_KEYS.spend(limits.address_of(request))
    return JsonResponse({"key": probes.exchange_token(token=sent.get("token", ""))})


@_from_preview
def record_report(request: HttpRequest, sent: QueryDict) -> HttpResponse:
    rates.PROBE_REPORTS.spend(digest_of(sent.get("key", "")))
    counts = _Counts(sent)
    if not counts.is_valid():
        return _refusal(f"Must be a number, 0 or more: {', '.join(counts.errors)}.", 422)
    report = ProbeReport(
        **{name: value or 0 for name, value in counts.cleaned_data.items()},
        pages=tuple(sent.getlist("page")),
        errors=tuple(sent.getlist("error")),
        commit=sent.get("commit", ""),
    )
    probes.record_report(key=sent.get("key", ""), report=report)
    return HttpResponse(status=204)


@_from_preview
def record_draft(request: HttpRequest, sent: QueryDict) -> HttpResponse:
    rates.PROBE_REPORTS.spend(digest_of(sent.get("key", "")))
    try:
        recording = Recording.model_validate_json(sent.get("recording", ""))
    except ValidationError as error:
        return _refusal(drafts.cause_of(error), 422)
    probes.record_draft(key=sent.get("key", ""), recording=recording)
    return HttpResponse(status=204)


urlpatterns = [
    path("probe.js", script, name="probe"),
    path("probe/<slug:file>.js", module, name="probe-module"),
    path("probe/draft", record_draft, name="probe-draft"),
    path("probe/key", exchange_token, name="probe-key"),
    path("probe/report", record_report, name="probe-report"),
]
