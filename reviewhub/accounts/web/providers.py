"""The settings pages for sign-in providers."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from reviewhub.accounts.actions import sign_in_providers
from reviewhub.accounts.domain.sign_in import ProviderKind
from reviewhub.accounts.queries.sign_in import providers
from reviewhub.accounts.web.sign_in import callback_url
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent, show


class NewProviderForm(forms.Form):
    kind = forms.TypedChoiceField(
        choices=[(kind.value, kind.label) for kind in ProviderKind], coerce=ProviderKind
    )
    url = forms.CharField(
        label="Address",
        required=False,
        max_length=255,
        help_text="Empty for github.com or gitlab.com. For OpenID Connect, the issuer's URL.",
    )
    name = forms.CharField(
        label="Name (optional)",
        required=False,
        max_length=60,
        help_text="The button says “Continue with” this name.",
    )


class OAuthClientForm(forms.Form):
    client_id = forms.CharField(
        label="Client ID", max_length=255, widget=forms.TextInput({"autocomplete": "off"})
    )
    secret = forms.CharField(
        label="Client secret",
        required=False,
        max_length=2000,
        help_text="Stored encrypted and never shown again. Empty keeps the stored one.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class ForgeForm(OAuthClientForm):
    field_order = ("name",)

    name = forms.CharField(max_length=60)
    groups = forms.CharField(
        label="Organisations or groups whose members may join (optional)",
        required=False,
        help_text="One a line. Members become reviewers, and are checked at each sign-in.",
        widget=forms.Textarea({"rows": 3}),
    )


class OpenIdForm(ForgeForm):
    groups_claim = forms.CharField(
        required=False, max_length=255, help_text="The claim that lists a person's groups."
    )
    extra_scopes = forms.CharField(
        label="Extra scopes (optional)",
        required=False,
        max_length=255,
        help_text="Besides openid, profile and email. Some providers need “groups”.",
    )


def index(request: SignedInRequest) -> HttpResponse:
    form = NewProviderForm(sent(request))
    if form.is_valid():
        with refusals_shown_on(form):
            provider = sign_in_providers.add_provider(**form.cleaned_data, actor=request.user)
            return redirect("settings:provider", provider.pk)
    return show(request, "accounts/sign_in.html", form=form, providers=providers())


def detail(request: SignedInRequest, provider_id: int) -> HttpResponse:
    provider = get_object_or_404(providers(), pk=provider_id)
    stored = {
        "name": provider.name,
        "client_id": provider.client_id,
        "groups": "\n".join(provider.groups),
        "groups_claim": provider.groups_claim,
        "extra_scopes": provider.extra_scopes,
    }
    form = (ForgeForm if provider.is_forge else OpenIdForm)(sent(request), initial=stored)
    if form.is_valid():
        with refusals_shown_on(form):
            sign_in_providers.change_provider(
                provider=provider, **form.cleaned_data, actor=request.user
            )
            messages.success(request, f"Saved. The sign-in page offers {provider.name}.")
            return redirect("settings:sign_in")
        provider.refresh_from_db()
    return show(
        request,
        "accounts/provider.html",
        form=form,
        provider=provider,
        callback=callback_url(provider),
    )


def remove(request: SignedInRequest, provider_id: int) -> HttpResponse:
    provider = get_object_or_404(providers(), pk=provider_id)
    sign_in_providers.remove_provider(provider=provider, actor=request.user)
    messages.success(request, f"Removed {provider.name}.")
    return redirect("settings:sign_in")


urlpatterns = [
    admin_path("sign-in/", index, READ + WRITE, name="sign_in"),
    admin_path("sign-in/<int:provider_id>/", detail, READ + WRITE, name="provider"),
    admin_path("sign-in/<int:provider_id>/remove/", remove, WRITE, name="provider_remove"),
]
