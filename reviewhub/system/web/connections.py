"""How each connection is doing."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from reviewhub.core.web.requests import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, show
from reviewhub.forges.queries import forge_problems
from reviewhub.models import Connection
from reviewhub.system.actions.health import read_again
from reviewhub.system.queries import health
from reviewhub.system.web import access_review


def page(request: SignedInRequest) -> HttpResponse:
    return show(
        request,
        "health",
        connections=health.connections(),
        stalled=health.stalled_work(uses_workers=bool(settings.REDIS_URL)),
        machine_problems=health.machine_problems(),
        other_failures=[each for each in health.failed_work() if each.repository_id is None],
        tracker_problems=health.tracker_problems(),
        still_passing=forge_problems.still_passing,
        poll_seconds=settings.POLL_SECONDS,
        **access_review.context(),
    )


def read(request: SignedInRequest, connection_id: int) -> HttpResponse:
    connection = get_object_or_404(Connection, pk=connection_id)
    read_again(connection=connection, actor=request.user)
    messages.success(request, f"{connection.host} is being read again.")
    return redirect("settings:health")


urlpatterns = [
    admin_path("health/", page, READ, name="health"),
    admin_path("health/<int:connection_id>/read/", read, WRITE, name="read_again"),
]
