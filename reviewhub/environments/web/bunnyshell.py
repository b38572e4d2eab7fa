from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.debug import sensitive_post_parameters

from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent, show
from reviewhub.environments import queries
from reviewhub.environments.actions.bunnyshell import JOBS, remove_account
from reviewhub.environments.domain.bunnyshell import API_URL
from reviewhub.environments.jobs import connect


class BunnyshellForm(forms.Form):
    token = forms.CharField(
        label="Access token",
        max_length=2000,
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text="It is tested, stored encrypted and not shown again.",
    )
    api_url = forms.CharField(
        label="API address",
        max_length=500,
        help_text="Change it only if you reach Bunnyshell somewhere else.",
    )


@sensitive_post_parameters()
def index(request: SignedInRequest) -> HttpResponse:
    account = queries.account()
    form = BunnyshellForm(
        sent(request), initial={"api_url": account.api_url if account else API_URL}
    )
    if form.is_valid():
        with refusals_shown_on(form):
            connect(**form.cleaned_data, actor=request.user)
            messages.success(request, "Bunnyshell accepted the token. Open pulls are being read.")
            return redirect("settings:bunnyshell")
    return show(
        request,
        "environments/bunnyshell.html",
        form=form,
        account=account,
        found=queries.count_on_open_pulls(),
        failure=queries.latest_failure(JOBS),
    )


def remove(request: SignedInRequest) -> HttpResponse:
    remove_account(actor=request.user)
    messages.success(request, "Removed the Bunnyshell token.")
    return redirect("settings:bunnyshell")


urlpatterns = [
    admin_path("bunnyshell/", index, READ + WRITE, name="bunnyshell"),
    admin_path("bunnyshell/remove/", remove, WRITE, name="bunnyshell_remove"),
]
