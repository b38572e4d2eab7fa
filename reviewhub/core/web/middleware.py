"""Every view needs sign-in, unless it is marked with Django's `login_not_required`."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        # A script would swap the sign-in form into the page, and half-typed text would be lost.
        if "HX-Request" in request.headers or request.path == "/ping":
            return HttpResponse(status=401)
        return super().handle_no_permission(request, view_func)
