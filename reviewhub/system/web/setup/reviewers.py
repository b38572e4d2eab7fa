"""Inviting reviewers, and saying who the admin is on the forge."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from reviewhub.accounts.actions import accounts
from reviewhub.accounts.queries import setup
from reviewhub.accounts.web import inviting
from reviewhub.accounts.web.people_forms import OwnLoginForm
from reviewhub.core.web.requests import SignedInRequest
from reviewhub.core.web.settings import refusals_shown_on
from reviewhub.system.actions.setup import say_who_reviews
from reviewhub.system.web.setup.steps import show_step


def invite(request: SignedInRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    form = inviting.make(request)
    return _page(request, invite_form=form) if form.errors else redirect("setup:reviewers")


def link_own_login(request: SignedInRequest) -> HttpResponse:
    form = OwnLoginForm(request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            login = form.cleaned_data["login"]
            accounts.link_login(user=request.user, login=login, host="", actor=request.user)
            return redirect("setup:reviewers")
    return _page(request, login_form=form)


def change_who_reviews(request: SignedInRequest) -> HttpResponse:
    say_who_reviews(others_review=request.POST.get("others_review") != "no", actor=request.user)
    messages.success(request, "Saved the policy. Open pulls are being judged again.")
    return redirect("setup:reviewers")


def _page(request: SignedInRequest, **given: object) -> HttpResponse:
    context = inviting.context(request) | {
        "login_form": OwnLoginForm(),
        "own_logins": request.user.identities.all(),
        "self_check_will_do": setup.self_check_will_do(),
    }
    return show_step(request, "reviewers", **context | given)
