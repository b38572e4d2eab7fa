from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from reviewhub.accounts.actions import tokens
from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries.repositories import connected
from reviewhub.core.web import settings
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent, show
from reviewhub.models import Repository, Scope
from reviewhub.system.queries import administration

_ALL = "all"


def _reaches() -> list[tuple[object, str]]:
    return [
        ("", "Every unrestricted repository"),
        (_ALL, "Every repository, restricted ones too"),
        *((each.pk, each.full_name) for each in connected().order_by("path")),
    ]


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Where it will be used.")
    scope = forms.TypedChoiceField(
        choices=[
            (Scope.READ, "read: pulls, findings and the report"),
            (Scope.CI, "ci: as read, plus send environments, evidence and escapes"),
            (Scope.AGENT, "agent: read pulls and findings, post self-tests and replies"),
            (Scope.METRICS, "metrics: /metrics for Prometheus, and nothing else"),
            (
                Scope.RUNNER,
                "runner: build and serve the commits that it is given, with their secrets",
            ),
        ],
        coerce=Scope,
        initial=Scope.READ,
        widget=forms.RadioSelect,
    )
    repository = forms.ChoiceField(choices=_reaches, required=False)

    def clean(self) -> None:
        chosen = self.cleaned_data.get("repository", "")
        self.cleaned_data["reaches_all"] = chosen == _ALL
        is_one = chosen not in ("", _ALL)
        self.cleaned_data["repository"] = Repository.objects.get(pk=chosen) if is_one else None


def index(request: SignedInRequest) -> HttpResponse:
    form = TokenForm(sent(request))
    if form.is_valid():
        with refusals_shown_on(form):
            secret = tokens.add_token(**form.cleaned_data, actor=request.user)
            settings.keep(request, "token", secret)
            return redirect("settings:tokens")
    secret = settings.take(request, "token")
    return show(
        request, "accounts/tokens.html", form=form, secret=secret, tokens=administration.tokens()
    )


def revoke(request: SignedInRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(administration.tokens(), pk=token_id)
    try:
        tokens.revoke_token(token=token, actor=request.user)
        messages.success(request, f"Revoked {token.name}.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("settings:tokens")


urlpatterns = [
    admin_path("tokens/", index, READ + WRITE, name="tokens"),
    admin_path("tokens/<int:token_id>/revoke/", revoke, WRITE, name="token_revoke"),
]
