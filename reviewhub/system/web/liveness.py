"""Whether the server, and the caller's session, are alive."""

import threading
from concurrent.futures import Future

from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from reviewhub.core.queries import storage
from reviewhub.system.queries import metrics

TIMEOUT_SECONDS = 2

_asking = threading.Lock()
_question: Future[tuple[bool, bool]] | None = None


@require_safe
def ping(request: HttpRequest) -> HttpResponse:
    return HttpResponse(status=204, headers={"Cache-Control": "no-store"})


@login_not_required
@never_cache
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        is_full, is_stalled = _ask().result(TIMEOUT_SECONDS)
    except (Error, TimeoutError):
        return _unhealthy("down", "The database does not answer.")
    if is_full:
        return _unhealthy("full", storage.FULL)
    if is_stalled and request.GET.get("only") != "web":
        return _unhealthy("stalled", metrics.STALLED)
    return JsonResponse({"status": "ok"})


def _unhealthy(status: str, cause: str) -> HttpResponse:
    return JsonResponse({"status": status, "cause": cause}, status=503)


def _ask() -> Future[tuple[bool, bool]]:
    """Uses a thread, since a frozen database never times out. Concurrent probes share it."""
    global _question
    with _asking:
        if _question is None or _question.done():
            _question = Future()
            threading.Thread(target=_answer, args=(_question,), name="health", daemon=True).start()
        return _question


def _answer(question: Future[tuple[bool, bool]]) -> None:
    try:
        try:
            found = storage.is_full(), metrics.is_work_stalled()
        finally:
            connection.close()
    except Exception as error:
        question.set_exception(error)
    else:
        question.set_result(found)
