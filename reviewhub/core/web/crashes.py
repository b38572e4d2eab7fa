"""The answer to a request that raised. It must not need the database."""

import sys

from django.db import InterfaceError, InternalError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from reviewhub.core.queries import storage

_DETAILS = {
    500: "Something went wrong on the server. The cause is in its log.",
    503: "ReviewHub cannot use its database. Try again in a minute.",
}


def answer(request: HttpRequest) -> HttpResponse:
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
