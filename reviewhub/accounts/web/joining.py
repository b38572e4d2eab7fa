"""Joining by a link. The set-up link works the same way."""

from django import forms
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from reviewhub.accounts.actions import invitations
from reviewhub.accounts.queries.sign_in import digest_of, offered
from reviewhub.accounts.web.people_forms import password_field
from reviewhub.core.actions.errors import Refused
from reviewhub.core.web import limits


class JoinForm(forms.Form):
    username = forms.CharField(
        max_length=150,
        widget=forms.TextInput(
            {"autocomplete": "username", "autocapitalize": "none", "autofocus": True}
        ),
    )
    password = password_field("Password")


def move_key_to_session(request: HttpRequest) -> HttpResponse:
    """No page is ever shown at an address that holds the key, so no Referer can carry it.

    It travels in the query, since errors are logged with their path.
    """
    if refusal := limits.refuse_link_guessing(request):
        return refusal
    request.session[request.path] = digest_of(request.GET["key"].strip())
    return redirect(request.path)


def digest_held(request: HttpRequest) -> str:
    return str(request.session.get(request.path, ""))


def dead_link(request: HttpRequest, cause: invitations.DeadLink) -> HttpResponse:
    return render(request, "accounts/dead_link.html", {"cause": cause}, status=410)


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest) -> HttpResponse:
    if "key" in request.GET:
        return move_key_to_session(request)
    form = JoinForm(request.POST if request.method == "POST" else None)
    try:
        invitation = invitations.usable(digest_held(request))
        if form.is_valid():
            login(request, invitations.accept(digest=invitation.digest, **form.cleaned_data))
            return redirect("queue")
    except invitations.DeadLink as cause:
        return dead_link(request, cause)
    except Refused as refusal:
        form.add_error(None, str(refusal))
    context = {"form": form, "invitation": invitation, "providers": offered()}
    return render(request, "accounts/join.html", context, status=422 if form.errors else 200)
