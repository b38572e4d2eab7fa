"""The API's exception handlers. Every error is JSON with a one-line `detail`."""

from functools import partial
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.http import HttpRequest, JsonResponse
from ninja import NinjaAPI, Schema
from ninja.errors import AuthenticationError, HttpError, ValidationError

from reviewhub.config.rates import RateLimitExceeded
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.pull_names import NotAPullsName, UnknownPull
from reviewhub.core.queries.repositories import AmbiguousRepository, UnknownRepository

LONGEST_DETAIL = 500
_STATUSES: dict[type[Exception], int] = {
    TooManyFieldsSent: 400,
    UnknownRepository: 404,
    UnknownPull: 404,
    RequestDataTooBig: 413,
    AmbiguousRepository: 422,
    NotAPullsName: 422,
    Refused: 422,
}
# For the exceptions whose own message names a Django setting.
_DETAILS: dict[type[Exception], str] = {
    TooManyFieldsSent: "The query has too many parameters.",
    RequestDataTooBig: "The body is too large.",
}
FAILURES = frozenset({400, 401, 403, 404, 413, 422, 429})


class Failure(Schema):
    detail: str


def failure(status: int, detail: str) -> JsonResponse:
    return JsonResponse({"detail": " ".join(detail.split())[:LONGEST_DETAIL]}, status=status)


def unauthenticated() -> JsonResponse:
    response = failure(401, "Send a valid API token, as `Authorization: Bearer TOKEN`.")
    response["WWW-Authenticate"] = "Bearer"
    return response


def rate_limited(request: HttpRequest, error: Any) -> JsonResponse:
    response = failure(429, str(error))
    response["Retry-After"] = error.headers["Retry-After"]
    return response


def handle_errors(api: NinjaAPI) -> None:
    for kind, status in _STATUSES.items():
        api.add_exception_handler(kind, partial(_with_status, status))
    api.add_exception_handler(AuthenticationError, lambda request, error: unauthenticated())
    api.add_exception_handler(RateLimitExceeded, rate_limited)
    api.add_exception_handler(HttpError, _http_error)
    api.add_exception_handler(ValidationError, _invalid)


def _with_status(status: int, request: HttpRequest, error: Any) -> JsonResponse:
    detail = _DETAILS.get(type(error), str(error))
    if isinstance(error, UnknownRepository):
        detail += " A restricted one needs a token made for it, or with --all."
    return failure(status, detail)


def _http_error(request: HttpRequest, error: Any) -> JsonResponse:
    if isinstance(error.__cause__, RecursionError):
        return failure(422, "The body is nested too deeply.")
    is_unparsed = isinstance(error.__cause__, ValueError)
    detail = "The body is not valid JSON." if is_unparsed else str(error)
    return failure(error.status_code, detail)


def _invalid(request: HttpRequest, error: Any) -> JsonResponse:
    return failure(422, "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors))
