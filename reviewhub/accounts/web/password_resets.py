"""Choosing a new password, by a link from an admin."""

from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from reviewhub.accounts.actions import resets
from reviewhub.accounts.actions.invitations import DeadLink
from reviewhub.accounts.web import invitations, sign_in_throttle
from reviewhub.accounts.web.people_forms import PasswordForm
from reviewhub.core.actions.errors import Refused


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def reset_password(request: HttpRequest) -> HttpResponse:
    if "key" in request.GET:
        return invitations.put_key_away(request)
    digest = invitations.digest_held(request)
    form = PasswordForm(request.POST if request.method == "POST" else None)
    try:
        person = resets.owner_of_link(digest)
        if form.is_valid():
            resets.reset_password(digest=digest, **form.cleaned_data)
            # The link signs nobody in, since that would skip the second factor.
            logout(request)
            messages.success(request, f"Your password is set. Sign in as {person.username}.")
            response = redirect("account_login")
            sign_in_throttle.remember_browser(response, person)
            return response
    except DeadLink as cause:
        return invitations.dead_link(request, cause)
    except Refused as refusal:
        form.add_error("password", str(refusal))
    context = {"form": form, "person": person}
    return render(request, "account/reset.html", context, status=422 if form.errors else 200)
