"""GitHub's rate limits, and the conditional requests that spare them."""

import hashlib
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from tests.forges.github.rest import Refusal
from tests.forges.loopback import Response, json_response
from tests.forges.state import now

HOURLY_LIMIT = 5000
ANONYMOUS_HOURLY_LIMIT = 60
SECONDARY_MESSAGE = "You have exceeded a secondary rate limit. Please wait a few minutes."


@dataclass
class Window:
    resource: str
    limit: int
    reset: datetime
    used: int = 0
    refusal_status: int = 403

    @property
    def numbers(self):
        remaining, reset = self.limit - self.used, int(self.reset.timestamp())
        return {"limit": self.limit, "remaining": remaining, "used": self.used, "reset": reset}

    @property
    def headers(self):
        values = {**self.numbers, "resource": self.resource}
        return {f"x-ratelimit-{name}": str(value) for name, value in values.items()}


@dataclass
class Secondary:
    status: int
    retry_after: int | None
    until: datetime
    # None: every call until then.
    times: int | None


class Limits:
    def __init__(self):
        self.spent = 0
        self.secondary = None
        self.windows = {}

    def window(self, login, resource):
        window = self.windows.get((login, resource))
        if window is None or window.reset <= now():
            limit = HOURLY_LIMIT if login else ANONYMOUS_HOURLY_LIMIT
            window = Window(resource, limit, now() + timedelta(hours=1))
            self.windows[login, resource] = window
        return window

    def meter(self, request, login, resource, answer):
        window = self.window(login, resource)
        response = self._secondary_refusal() or _primary_refusal(window)
        if response is None:
            response = _conditional(request, answer())
            if not (login and response.status == 304):
                window.used += 1
                self.spent += 1
        return replace(response, headers={**response.headers, **window.headers})

    def _secondary_refusal(self):
        limit = self.secondary
        if limit is None or limit.until <= now() or limit.times == 0:
            return None
        if limit.times:
            limit.times -= 1
        headers = {"Retry-After": str(limit.retry_after)} if limit.retry_after else {}
        return Refusal(limit.status, SECONDARY_MESSAGE, headers).response


def _primary_refusal(window):
    if window.used < window.limit:
        return None
    message = "API rate limit exceeded."
    if window.resource == "graphql":
        # GraphQL answers 200 even to this.
        return json_response({"errors": [{"type": "RATE_LIMITED", "message": message}]})
    return Refusal(window.refusal_status, message).response


def _conditional(request, response):
    if request.method != "GET" or response.status != 200:
        return response
    # A full page keeps its tag when a further page appears, but no tag outlives its token:
    # https://github.com/eclipse-csi/otterdog/issues/201
    signed_in = request.headers.get("Authorization", "").encode()
    tag = f'"{hashlib.sha256(signed_in + response.body).hexdigest()}"'
    if request.headers.get("If-None-Match", "").removeprefix("W/") == tag:
        return Response(304, headers={"ETag": tag})
    return replace(response, headers={**response.headers, "ETag": f"W/{tag}"})
