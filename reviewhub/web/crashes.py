"""The answer to a request that raised. It must not need the database."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

_DETAILS = {
    500: "Something went wrong on the server. The cause is in its log.",
    503: "ReviewHub cannot use its database. Try again in a minute.",
}


def answer(request: HttpRequest) -> HttpResponse:
    # Django calls this while it handles the exception, and logs that itself.
    status = 503 if isinstance(sys.exception(), OperationalError | InterfaceError) else 500
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": _DETAILS[status]}, status=status)
    return HttpResponse(render_to_string(f"{status}.html"), status=status)
