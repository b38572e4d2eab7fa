"""Adding, starting and going to an environment, running the change locally, and the time spent."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST

from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import access
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.environments.actions import environments
from reviewhub.environments.actions.bunnyshell import ask_to_start
from reviewhub.models import Pull
from reviewhub.reviews.actions import probes, visits
from reviewhub.reviews.web import fields
from reviewhub.reviews.web.page import form_view, status_of


@form_view("open")
def open_environment(request: SignedInRequest, pull: Pull) -> HttpResponse:
    visit = visits.open_environment(
        pull=pull,
        reviewer=request.user,
        revision_id=fields.required_id(request.POST, "revision"),
        environment_id=fields.required_id(request.POST, "environment"),
        page=request.POST.get("page", ""),
    )
    # A redirect to another site would be blocked by `form-action 'self'`.
    context = {
        "address": probes.hand_over(visit=visit),
        "name": visit.environment_name,
        "url": visit.url,
        "does_not_count": not visit.counts,
    }
    response = render(request, "reviews/forward.html", context)
    response["Referrer-Policy"] = "no-referrer"
    return response


@form_view("open")
def confirm_build(request: SignedInRequest, pull: Pull) -> None:
    environments.confirm_build(
        pull=pull,
        reviewer=request.user,
        revision_id=fields.required_id(request.POST, "revision"),
        environment_id=fields.required_id(request.POST, "environment"),
    )


@form_view("ran")
def report_local_run(request: SignedInRequest, pull: Pull) -> None:
    visits.report_local_run(
        pull=pull,
        reviewer=request.user,
        revision_id=fields.required_id(request.POST, "revision"),
        account=request.POST.get("account", ""),
    )


@require_POST
def record_time(request: SignedInRequest, pull_id: int) -> HttpResponse:
    """Only pull.js calls this, so there is no page to answer with."""
    pull = access.pull_or_404(request.user, pull_id)
    try:
        seconds = fields.cleaned(fields.TimeForm(request.POST))
        visits.record_time(
            pull=pull,
            reviewer=request.user,
            revision_id=fields.required_id(request.POST, "revision"),
            focus_seconds=seconds["focus"] or 0,
            away_seconds=seconds["away"] or 0,
            earlier_seconds=seconds["earlier"] or 0,
            was_in_before=seconds["before"],
        )
    except Refused as cause:
        return HttpResponse(str(cause), "text/plain; charset=utf-8", status=status_of(cause))
    return HttpResponse(status=204)


@form_view("open")
def start(request: SignedInRequest, pull: Pull) -> None:
    environment_id = fields.required_id(request.POST, "environment")
    ask_to_start(pull=pull, environment_id=environment_id, reviewer=request.user)


@form_view("environment")
def add_environment(request: SignedInRequest, pull: Pull) -> None:
    environments.add_environment(
        pull=pull,
        reviewer=request.user,
        revision_id=fields.required_id(request.POST, "revision"),
        name=request.POST.get("environment_name", ""),
        url=request.POST.get("environment_url", ""),
    )


@form_view("open")
def remove_environment(request: SignedInRequest, pull: Pull) -> None:
    environments.remove_environment(
        pull=pull,
        actor=request.user,
        environment_id=fields.required_id(request.POST, "environment"),
    )


urlpatterns = [
    path("pulls/<int:pull_id>/open/", open_environment, name="pull-open"),
    path("pulls/<int:pull_id>/confirm-build/", confirm_build, name="pull-confirm-build"),
    path("pulls/<int:pull_id>/ran/", report_local_run, name="pull-ran"),
    path("pulls/<int:pull_id>/time/", record_time, name="pull-time"),
    path("pulls/<int:pull_id>/start-environment/", start, name="pull-start-environment"),
    path("pulls/<int:pull_id>/add-environment/", add_environment, name="pull-add-environment"),
    path(
        "pulls/<int:pull_id>/remove-environment/",
        remove_environment,
        name="pull-remove-environment",
    ),
]
