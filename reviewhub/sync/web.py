"""Webhooks: verify, store, acknowledge."""

import json
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from reviewhub.config import rates, wake
from reviewhub.core.adapters.errors import BadSignature, MalformedDelivery
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.core.web import limits
from reviewhub.forges.adapters.registry import webhooks_for
from reviewhub.forges.adapters.webhooks import number_at
from reviewhub.models import Connection, GitHubApp
from reviewhub.models.fields import UnreadableSecret
from reviewhub.sync.actions import reading

# What GitHub and GitLab send at most.
LARGEST_BODY = 25 * limits.MEGABYTE
# Up to this size a signature is always checked, so no stranger can shut the forge out.
CHEAP_TO_CHECK = limits.MEGABYTE


class _Accepted(HttpResponse):
    """Wakes the workers after the response is sent, so the forge never waits for Redis."""

    def __init__(self, announcements: Sequence[Callable[[], None]]) -> None:
        super().__init__("Accepted.\n", status=202, content_type="text/plain; charset=utf-8")
        self._announcements = announcements

    def close(self) -> None:
        super().close()
        for announce in self._announcements:
            announce()


def _limited(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Limits a webhook's size, and the rate of wrong signatures. Valid ones have no limit."""

    @wraps(view)
    def answer(request: HttpRequest, **parameters: Any) -> HttpResponse:
        size = limits.declared_bytes(request)
        if size > LARGEST_BODY:
            return _answer(413, "A webhook may be 25 MB at most.")
        try:
            if size > CHEAP_TO_CHECK:
                rates.BAD_WEBHOOKS.check((limits.address_of(request), request.path))
            response = view(request, **parameters)
            if response.status_code == 401:
                rates.BAD_WEBHOOKS.spend((limits.address_of(request), request.path))
        except rates.RateLimitExceeded as cause:
            response = _answer(429, str(cause))
            response["Retry-After"] = cause.headers["Retry-After"]
        return response

    return answer


@login_not_required
@csrf_exempt
@require_POST
@_limited
def receive(request: HttpRequest, connection_id: int) -> HttpResponse:
    connection = Connection.objects.filter(pk=connection_id).first()
    if connection is None:
        return _answer(404, "No connection has this address.")
    body = request.read(LARGEST_BODY)
    webhooks = webhooks_for(ForgeKind(connection.kind))
    try:
        received = webhooks.receive(request.headers, body, connection.webhook_secret)
    except (BadSignature, UnreadableSecret):
        return _answer(401, "The signature does not match this connection's webhook secret.")
    except MalformedDelivery as error:
        return _answer(400, str(error))
    with wake.deferred() as announcements:
        reading.store_delivery(
            connection=connection,
            guid=received.guid,
            event=received.event,
            payload=received.payload,
        )
    return _Accepted(announcements)


@login_not_required
@csrf_exempt
@require_POST
@_limited
def receive_for_app(request: HttpRequest) -> HttpResponse:
    """Every GitHub App sends here. The signature tells which one it is."""
    apps = list(GitHubApp.objects.all())
    if not apps:
        return _answer(404, "There is no GitHub App here.")
    body = request.read(LARGEST_BODY)
    webhooks = webhooks_for(ForgeKind.GITHUB)
    for app in apps:
        try:
            received = webhooks.receive(request.headers, body, app.webhook_secret)
        except (BadSignature, UnreadableSecret):
            continue
        except MalformedDelivery as error:
            return _answer(400, str(error))
        installation_id = number_at(json.loads(received.payload), "installation", "id", below=2**63)
        with wake.deferred() as announcements:
            reading.store_app_delivery(
                app=app,
                installation_id=installation_id,
                guid=received.guid,
                event=received.event,
                payload=received.payload,
            )
        return _Accepted(announcements)
    return _answer(401, "The signature matches no GitHub App's webhook secret.")


def _answer(status: int, text: str) -> HttpResponse:
    return HttpResponse(f"{text}\n", status=status, content_type="text/plain; charset=utf-8")
