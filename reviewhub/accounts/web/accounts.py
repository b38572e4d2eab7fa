"""Signing in and out. Only the allauth pages that we use are routed."""

from typing import Any

from allauth.account import views
from allauth.account.adapter import DefaultAccountAdapter
from django.core.exceptions import NON_FIELD_ERRORS, PermissionDenied
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import include, path, reverse

from reviewhub.accounts.queries.sign_in import offered
from reviewhub.accounts.web import password_resets, sign_in_throttle
from reviewhub.core.web.requests import SignedInRequest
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


urlpatterns = [
    path(
        "login/",
        SignIn.as_view(extra_context={"providers": offered}),
        name="account_login",
    ),
    path("providers/", include("reviewhub.accounts.web.sign_in")),
    path("2fa/", include("reviewhub.accounts.web.second_factor")),
    path("reauthenticate/", views.reauthenticate, name="account_reauthenticate"),
    path("logout/", views.logout, name="account_logout"),
    path("reset/", password_resets.reset_password, name="reset_password"),
    path("password/change/", change_password, name="account_change_password"),
]
