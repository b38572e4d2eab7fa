"""Size and rate limits for forms. The API applies its own, and answers in JSON."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.shortcuts import render

from reviewhub.config import rates
from reviewhub.core.web.limits import MEGABYTE, address_of, declared_bytes
from reviewhub.escapes.adapters import tables
from reviewhub.reviews.domain import findings

# By route. Each has a megabyte for the rest of its form.
LARGEST_UPLOADS = {
    "pull-findings": findings.MAX_SCREENSHOTS * findings.LARGEST_SCREENSHOT + MEGABYTE,
    "escapes:import": tables.LARGEST + MEGABYTE,
}


class _ForForms:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        # Webhooks, the probe and the API are exempt, and have limits of their own.
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        return self.refusal(request)

    def refusal(self, request: HttpRequest) -> HttpResponse | None:
        raise NotImplementedError


class FormSize(_ForForms):
    """Runs before the CSRF check, which reads the whole body."""

    def refusal(self, request: HttpRequest) -> HttpResponse | None:
        largest = most_text = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if request.content_type == "multipart/form-data" and request.resolver_match:
            largest = LARGEST_UPLOADS.get(request.resolver_match.view_name, largest)
        if declared_bytes(request) > largest:
            return _refuse(request, 413, f"This form takes {largest // MEGABYTE} MB at most.")
        if declared_bytes(request) > most_text and _has_too_much_text(request):
            return _refuse(
                request, 413, f"This form takes {most_text // MEGABYTE} MB of text at most."
            )
        return None


class FormRate(_ForForms):
    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if response.status_code == 429:
            # allauth's refusals name no wait. Their windows are a minute long.
            response.setdefault("Retry-After", "60")
        return response

    def refusal(self, request: HttpRequest) -> HttpResponse | None:
        caller = request.user.pk or address_of(request)
        try:
            rates.FORMS.spend(caller)
            if request.FILES:
                rates.UPLOADS.spend(caller)
        except rates.RateLimitExceeded as cause:
            response = _refuse(request, 429, str(cause))
            response["Retry-After"] = cause.headers["Retry-After"]
            return response
        return None


def _has_too_much_text(request: HttpRequest) -> bool:
    """Only reading an upload tells its text from its files."""
    try:
        request.POST.keys()
    except RequestDataTooBig:
        return True
    except UnreadablePostError:
        # The client disconnected.
        pass
    return False


def _refuse(request: HttpRequest, status: int, cause: str) -> HttpResponse:
    if "HX-Request" in request.headers:
        # The page shows this in a banner, and keeps what was typed.
        return HttpResponse(cause, "text/plain; charset=utf-8", status=status)
    return render(request, "core/over_limit.html", {"cause": cause}, status=status)
