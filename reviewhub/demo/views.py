"""The demo's own routes: its guide, the sample agent's buttons, and the sample forge's page."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import access
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.demo import agent
from reviewhub.demo.context import GUIDE_DISMISSED
from reviewhub.demo.open_pulls import scripted
from reviewhub.models import FollowUp, Pull
from reviewhub.reviews.web.page import TOP, form_view


@require_POST
def dismiss_guide(request: SignedInRequest) -> HttpResponse:
    request.session[GUIDE_DISMISSED] = True
    return redirect("/")


@form_view(TOP)
def push_fix(request: SignedInRequest, pull: Pull) -> None:
    agent.push_fix(pull=_playable(pull))


@form_view(TOP)
def merge(request: SignedInRequest, pull: Pull) -> None:
    agent.merge(pull=_playable(pull))


@require_safe
def forge_pull(request: SignedInRequest, path: str, number: int) -> HttpResponse:
    pull = access.pulls(request.user).filter(repository__path=path, number=number).first()
    return render(request, "demo/forge.html", {"pull": pull})


@require_safe
def forge_issue(request: SignedInRequest, path: str, number: int) -> HttpResponse:
    repositories = access.repositories(request.user).filter(path=path)
    issue = FollowUp.objects.filter(repository__in=repositories, number=number).first()
    return render(request, "demo/forge.html", {"issue": issue})


@require_safe
def forge_elsewhere(request: SignedInRequest, path: str = "") -> HttpResponse:
    return render(request, "demo/forge.html")


def _playable(pull: Pull) -> Pull:
    if not scripted().filter(pk=pull.pk).exists():
        raise Refused("The sample agent works only on the pulls that the demo opened with.")
    return pull
