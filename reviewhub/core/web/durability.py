"""On SQLite, what a request stores is on the disk before it is acknowledged.

Background work does not wait for the disk, since its job is still there if its result is lost.
"""

from collections.abc import Callable

from django.core.exceptions import MiddlewareNotUsed
from django.db import connection
from django.http import HttpRequest, HttpResponse


class WaitForTheDisk:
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


def _synchronise(level: str) -> None:
    # SQLite refuses the change inside a transaction.
    if not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute(f"PRAGMA synchronous={level}")
