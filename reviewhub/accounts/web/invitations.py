"""Invitations, on the People tab and in set-up."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from reviewhub.accounts.actions import invitations
from reviewhub.accounts.queries import setup
from reviewhub.accounts.web.people_forms import InviteForm
from reviewhub.core.actions.errors import Refused
from reviewhub.core.web import settings as settings_views
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import refusals_shown_on
from reviewhub.forges.domain import is_this_machine_only
from reviewhub.models import Invitation


def context(request: SignedInRequest) -> dict[str, object]:
    return {
        "invite_form": InviteForm(auto_id="invite_%s"),
        "invitation_link": settings_views.take(request, "invitation"),
        "invitations": setup.open_invitations(),
        "links_are_local": is_this_machine_only(settings.BASE_URL),
    }


def make(request: SignedInRequest) -> InviteForm:
    """A refusal is added to the form's errors. On success, the next page shows the link."""
    form = InviteForm(request.POST, auto_id="invite_%s")
    if form.is_valid():
        with refusals_shown_on(form):
            key = invitations.invite(**form.cleaned_data, actor=request.user)
            settings_views.keep(
                request, "invitation", f"{settings.BASE_URL}{reverse('join')}?key={key}"
            )
    return form


def revoke(request: SignedInRequest, invitation_id: int) -> HttpResponse:
    invitation = get_object_or_404(Invitation, pk=invitation_id, is_setup=False)
    try:
        invitations.revoke(invitation=invitation, actor=request.user)
        messages.success(request, "Revoked. That link no longer works.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("setup:reviewers" if request.POST.get("from_setup") else "settings:people")
