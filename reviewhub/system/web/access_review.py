"""Health's questions: who may see each repository, and what each older token may read."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from reviewhub.accounts.actions import tokens
from reviewhub.core.actions.errors import Refused
from reviewhub.core.web.requests import SignedInRequest
from reviewhub.core.web.settings import WRITE, admin_path
from reviewhub.forges.actions import repository_settings
from reviewhub.forges.web.repository_forms import AudienceForm
from reviewhub.models import Repository
from reviewhub.system.queries import administration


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
            repository_settings.change_access(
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
    admin_path("health/access/", confirm_repositories, WRITE, name="confirm_access"),
    admin_path("tokens/<int:token_id>/confirm/", confirm_token, WRITE, name="token_confirm"),
]
