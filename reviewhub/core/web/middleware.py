"""Middleware for sign-in and write durability, and the 500 handler."""

import sys
from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import MiddlewareNotUsed
from django.db import InterfaceError, InternalError, OperationalError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django_htmx.middleware import HtmxDetails

from reviewhub.core.queries import storage
from reviewhub.models import User

_DETAILS = {
    500: "Something went wrong on the server. The cause is in its log.",
    503: "ReviewHub cannot use its database. Try again in a minute.",
}


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        # A script would swap the sign-in form into the page, and half-typed text would be lost.
        if "HX-Request" in request.headers or request.path == "/ping":
            return HttpResponse(status=401)
        return super().handle_no_permission(request, view_func)


class SignedInRequest(HttpRequest):
    """What a view gets once the middleware has let the request through."""

    user: User
    htmx: HtmxDetails


class DurableWrites:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        if connection.vendor != "sqlite":
            raise MiddlewareNotUsed
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method in ("GET", "HEAD"):
            return self.get_response(request)
        _synchronise("FULL")
        try:
            return self.get_response(request)
        finally:
            _synchronise("NORMAL")


def server_error(request: HttpRequest) -> HttpResponse:
    # Django calls this while it handles the exception, and logs that itself.
    error = sys.exception()
    is_full = isinstance(error, storage.StorageFull) or not storage.takes_a_file()
    # PostgreSQL refuses a write with the last of these when it has been made read-only.
    is_database = isinstance(error, OperationalError | InterfaceError | InternalError)
    status = 503 if is_full or is_database else 500
    if request.path_info.startswith("/api/"):
        detail = storage.FULL if is_full else _DETAILS[status]
        return JsonResponse({"detail": detail}, status=status)
    return HttpResponse(render_to_string(f"{status}.html", {"is_full": is_full}), status=status)


def _synchronise(level: str) -> None:
    # SQLite refuses the change inside a transaction.
    if not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute(f"PRAGMA synchronous={level}")
