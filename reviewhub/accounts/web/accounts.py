"""Signing in and out, and choosing a new password. Only some of allauth is routed."""

from typing import Any

from allauth.account import views
from allauth.account.adapter import DefaultAccountAdapter
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import NON_FIELD_ERRORS, PermissionDenied
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import include, path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from reviewhub.accounts.actions import resets
from reviewhub.accounts.actions.invitations import DeadLink
from reviewhub.accounts.queries.sign_in import offered
from reviewhub.accounts.web import joining, sign_in_throttle
from reviewhub.accounts.web.people_forms import PasswordForm
from reviewhub.core.actions.errors import Refused
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.models import User


class ClosedSignUp(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": "That username and password do not match.",
        "too_many_login_attempts": "Too many failed attempts. Wait five minutes, then try again.",
        "enter_current_password": "That is not your current password.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        if not sign_in_throttle.allows(request, credentials.get("username", "")):
            raise self.validation_error("too_many_login_attempts")

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        sign_in_throttle.count_failure(request, credentials.get("username", ""))

    def post_login(self, request: HttpRequest, user: User, **options: Any) -> HttpResponse:
        response: HttpResponse = super().post_login(request, user, **options)
        sign_in_throttle.remember_browser(response, user)
        return response

    def respond_user_inactive(self, request: HttpRequest, user: User) -> HttpResponse:
        return render(request, "account/account_inactive.html", status=403)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("queue")


class SignIn(views.LoginView):  # type: ignore[misc]
    def form_invalid(self, form: Form) -> HttpResponse:
        response: HttpResponse = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, "too_many_login_attempts"):
            response.status_code, response["Retry-After"] = 429, "300"
        return response


def change_password(request: SignedInRequest) -> HttpResponse:
    # allauth would send such an account to a page that we do not route.
    if not request.user.has_usable_password():
        raise PermissionDenied("This account has no password to change.")
    response: HttpResponse = views.password_change(request)
    return response


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def reset_password(request: HttpRequest) -> HttpResponse:
    if "key" in request.GET:
        return joining.move_key_to_session(request)
    digest = joining.digest_held(request)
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
        return joining.dead_link(request, cause)
    except Refused as refusal:
        form.add_error("password", str(refusal))
    context = {"form": form, "person": person}
    return render(request, "account/reset.html", context, status=422 if form.errors else 200)


urlpatterns = [
    path(
        "login/",
        SignIn.as_view(extra_context={"providers": offered}),
        name="account_login",
    ),
    path("providers/", include("reviewhub.accounts.web.sign_in")),
    path("posting/", include("reviewhub.accounts.web.posting")),
    path("2fa/", include("reviewhub.accounts.web.second_factor")),
    path("reauthenticate/", views.reauthenticate, name="account_reauthenticate"),
    path("logout/", views.logout, name="account_logout"),
    path("reset/", reset_password, name="reset_password"),
    path("password/change/", change_password, name="account_change_password"),
]
