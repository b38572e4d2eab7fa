"""Signing in through a provider, and linking one to an account."""

import logging

from allauth.account.utils import perform_login
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST, require_safe

from reviewhub.accounts.actions import sign_in
from reviewhub.accounts.domain.sign_in import ProviderKind, ProviderRegistration
from reviewhub.accounts.queries.sign_in import has_second_factor, offered
from reviewhub.core.actions.errors import Refused
from reviewhub.core.adapters.errors import ForgeError
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.models.fields import UnreadableSecret
from reviewhub.models.sign_in import SignInProvider

logger = logging.getLogger(__name__)


def callback_url(provider: SignInProvider) -> str:
    return settings.BASE_URL + reverse("provider_callback", args=[provider.pk])


@login_not_required
@never_cache
@require_POST
def start(request: HttpRequest, provider_id: int) -> HttpResponse:
    after = request.POST.get("next", "")
    is_ours = after.startswith("/") and url_has_allowed_host_and_scheme(after, None)
    digest = request.session.get(reverse("join"), "") if "invited" in request.POST else ""
    return _send_off(request, provider_id, next=after if is_ours else "/", invitation=digest)


@never_cache
@require_POST
def link(request: SignedInRequest, provider_id: int) -> HttpResponse:
    return _send_off(request, provider_id, link_to=request.user.pk)


@login_not_required
@never_cache
@require_GET
def callback(request: HttpRequest, provider_id: int) -> HttpResponse:
    from reviewhub.accounts.adapters import handshake

    provider = get_object_or_404(offered(), pk=provider_id)
    app = _registration(provider)
    state = handshake.take_state(request, app)
    if state is None or state.get("link_to") not in (None, request.user.pk):
        cause = "It was used already, began in another browser, or took over ten minutes."
        return _stopped(request, "This sign-in has expired", f"{cause} Start again.", 400)
    if request.GET.get("error") == "access_denied":
        advice = f"{provider.name} did not give access. Start again and approve the request there."
        return _stopped(request, "Sign-in was cancelled", advice, 403)
    if "error" in request.GET or "code" not in request.GET:
        return _failed(request, provider, f"It answered {request.GET.get('error', '')[:60]!r}.")
    try:
        profile = handshake.finish(request, app, state, secret=provider.secret)
        if "link_to" in state and request.user.is_authenticated:
            sign_in.link(user=request.user, provider=provider, profile=profile)
            messages.success(request, f"Linked. You can now sign in with {provider.name}.")
            return redirect("ways_to_sign_in")
        user = sign_in.admit(
            provider=provider, profile=profile, invitation_digest=state["invitation"]
        )
    except UnreadableSecret:
        return _failed(request, provider, "Its client secret has to be entered again.")
    except ForgeError as error:
        return _failed(request, provider, str(error))
    except Refused as refusal:
        heading = "That account was not linked" if "link_to" in state else "You were not let in"
        return _stopped(request, heading, str(refusal), 403)
    # Through allauth, which asks for the account's second factor.
    response: HttpResponse = perform_login(request, user, redirect_url=state["next"])
    return response


@require_safe
def ways(request: SignedInRequest) -> HttpResponse:
    linked = {each.issuer: each for each in request.user.linked_accounts.all()}
    rows = [(provider, linked.get(provider.issuer)) for provider in offered()]
    return render(
        request,
        "accounts/providers/ways.html",
        {"rows": rows, "has_second_factor": has_second_factor(request.user)},
    )


def _send_off(request: HttpRequest, provider_id: int, **purpose: object) -> HttpResponse:
    # Imported on first use, so that an installation with no provider never loads OAuth.
    from reviewhub.accounts.adapters import handshake

    provider = get_object_or_404(offered(), pk=provider_id)
    try:
        address = handshake.begin(request, _registration(provider), purpose)
    except ForgeError as error:
        return _failed(request, provider, str(error))
    # A page and not a redirect: `form-action 'self'` also covers where a form is redirected.
    return render(
        request, "accounts/providers/forward.html", {"provider": provider, "address": address}
    )


def _registration(provider: SignInProvider) -> ProviderRegistration:
    return ProviderRegistration(
        kind=ProviderKind(provider.kind),
        url=provider.url,
        client_id=provider.client_id,
        callback_url=callback_url(provider),
        groups=tuple(provider.groups),
        groups_claim=provider.groups_claim,
        extra_scopes=tuple(provider.extra_scopes.split()),
    )


def _failed(request: HttpRequest, provider: SignInProvider, cause: str) -> HttpResponse:
    logger.warning("Sign-in with %s failed: %s", provider.name, cause)
    advice = "Try again in a minute. If it keeps failing, show this page to an admin."
    # Not 502, which some proxies replace with a page of their own.
    return _stopped(request, f"{provider.name} could not sign you in", advice, 503, cause)


def _stopped(
    request: HttpRequest, heading: str, advice: str, status: int, cause: str = ""
) -> HttpResponse:
    context = {"heading": heading, "advice": advice, "cause": cause}
    return render(request, "accounts/providers/stopped.html", context, status=status)


urlpatterns = [
    path("", ways, name="ways_to_sign_in"),
    path("<int:provider_id>/start/", start, name="provider_start"),
    path("<int:provider_id>/link/", link, name="provider_link"),
    path("<int:provider_id>/callback/", callback, name="provider_callback"),
]
