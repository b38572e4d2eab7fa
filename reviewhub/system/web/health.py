"""The Health tab: how each connection is doing, and who may see each repository."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from reviewhub.accounts.actions import tokens
from reviewhub.core.actions.errors import Refused
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, show
from reviewhub.forges import queries as forges
from reviewhub.forges.actions import repositories
from reviewhub.forges.web.repository_forms import AudienceForm
from reviewhub.models import Connection, Repository
from reviewhub.recipes.queries import runners
from reviewhub.system.actions.maintenance import read_again
from reviewhub.system.queries import administration, health


def page(request: SignedInRequest) -> HttpResponse:
    known = runners.known()
    return show(
        request,
        "system/health.html",
        connections=health.connections(),
        stalled=health.stalled_jobs(uses_workers=bool(settings.REDIS_URL)),
        machine_problems=health.machine_problems(),
        other_failures=[each for each in health.failed_jobs() if each.repository_id is None],
        warnings=[*health.tracker_problems(), *health.issue_problems()],
        runners=known,
        runner_problems=health.runner_problems(known),
        still_passing=forges.still_passing,
        poll_seconds=settings.POLL_SECONDS,
        **context(),
    )


def read(request: SignedInRequest, connection_id: int) -> HttpResponse:
    connection = get_object_or_404(Connection, pk=connection_id)
    read_again(connection=connection, actor=request.user)
    messages.success(request, f"{connection.host} is being read again.")
    return redirect("settings:health")


class ConfirmAccessForm(AudienceForm):
    repositories = forms.ModelMultipleChoiceField(
        Repository.objects.filter(is_access_confirmed=False),
        error_messages={
            "required": "Tick at least one repository.",
            "invalid_choice": "Someone has just answered for one of those. Choose again.",
        },
    )


def context() -> dict[str, object]:
    form = AudienceForm()
    form.fields["is_restricted"].label = "Who may see the ticked ones here"
    repositories = administration.unconfirmed_repositories()
    return {
        "unconfirmed_repositories": repositories,
        # One kind at a time, or confirming the open ones would open the others too.
        "ticks_restricted": all(each.is_restricted for each in repositories),
        "unconfirmed_tokens": administration.unconfirmed_tokens(),
        "audience_form": form,
    }


def confirm_repositories(request: SignedInRequest) -> HttpResponse:
    form = ConfirmAccessForm(request.POST)
    if form.is_valid() and form.audience:
        chosen = form.cleaned_data["repositories"]
        for repository in chosen:
            repositories.change_access(
                repository=repository, audience=form.audience, actor=request.user
            )
        messages.success(request, f"Saved who can see {', '.join(each.path for each in chosen)}.")
    for errors in form.errors.values():
        messages.error(request, str(errors[0]))
    return redirect("settings:health")


def confirm_token(request: SignedInRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(administration.tokens(), pk=token_id)
    try:
        keeps_all = request.POST.get("reach") == "all"
        tokens.confirm_reach(token=token, reaches_all=keeps_all, actor=request.user)
        messages.success(request, f"{token.name} is for {token.reach}.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("settings:health")


urlpatterns = [
    admin_path("health/", page, READ, name="health"),
    admin_path("health/<int:connection_id>/read/", read, WRITE, name="read_again"),
    admin_path("health/access/", confirm_repositories, WRITE, name="confirm_access"),
    admin_path("tokens/<int:token_id>/confirm/", confirm_token, WRITE, name="token_confirm"),
]
