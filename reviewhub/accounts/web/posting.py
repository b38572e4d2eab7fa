"""Allowing ReviewHub to post in one's name, and revoking that."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST, require_safe

from reviewhub.accounts.actions import posting
from reviewhub.accounts.adapters import forges
from reviewhub.accounts.domain.posting import SCOPES
from reviewhub.accounts.domain.sign_in import ProviderKind, ProviderRegistration
from reviewhub.core.actions.errors import Refused
from reviewhub.core.adapters.errors import ForgeError
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.models import PostingApp
from reviewhub.models.fields import UnreadableSecret


def callback_url(host: str) -> str:
    return settings.BASE_URL + reverse("posting_callback", args=[host])


@require_safe
def index(request: SignedInRequest) -> HttpResponse:
    grants = {each.app_id: each for each in request.user.posting_grants.all()}
    rows = [(app, grants.get(app.pk)) for app in PostingApp.objects.order_by("host")]
    context = {"rows": rows, "next": request.GET.get("next", "")}
    return render(request, "accounts/posting.html", context)


@never_cache
@require_POST
def allow(request: SignedInRequest, host: str) -> HttpResponse:
    # Imported on first use, as for signing in.
    from reviewhub.accounts.adapters import handshake

    app = _registration(get_object_or_404(PostingApp, host=host))
    after = request.POST.get("next", "")
    is_ours = after.startswith("/") and url_has_allowed_host_and_scheme(after, None)
    purpose = {"user": request.user.pk, "next": after if is_ours else reverse("posting")}
    address = handshake.begin(request, app, purpose, scopes=SCOPES[app.kind])
    context = {"provider": {"name": host}, "address": address}
    return render(request, "accounts/providers/forward.html", context)


@never_cache
@require_GET
def callback(request: SignedInRequest, host: str) -> HttpResponse:
    from reviewhub.accounts.adapters import handshake

    stored = get_object_or_404(PostingApp, host=host)
    app = _registration(stored)
    state = handshake.take_state(request, app)
    try:
        if state is None or state["user"] != request.user.pk:
            raise Refused("That request has expired. Start again.")
        if "code" not in request.GET:
            raise Refused(f"{host} did not give access.")
        tokens = handshake.granted_tokens(request, app, state, secret=stored.secret)
        profile = forges.profile(app, tokens.access_token)
        posting.grant(user=request.user, app=stored, profile=profile, tokens=tokens)
    except (Refused, ForgeError, UnreadableSecret) as cause:
        messages.error(request, f"Not allowed. {cause}")
        return redirect("posting")
    messages.success(request, f"ReviewHub can now post as {profile.login}, when you press Send.")
    return redirect(state["next"])


@require_POST
def revoke(request: SignedInRequest, host: str) -> HttpResponse:
    for grant in request.user.posting_grants.filter(app__host=host):
        posting.end_grant(grant=grant, actor=request.user)
        messages.success(request, f"Revoked. ReviewHub has deleted your token for {host}.")
    return redirect("posting")


def _registration(app: PostingApp) -> ProviderRegistration:
    return ProviderRegistration(
        kind=ProviderKind(app.kind),
        url=app.url,
        client_id=app.client_id,
        callback_url=callback_url(app.host),
        groups=(),
        groups_claim="",
        extra_scopes=(),
    )


urlpatterns = [
    path("", index, name="posting"),
    path("<str:host>/allow/", allow, name="posting_allow"),
    path("<str:host>/callback/", callback, name="posting_callback"),
    path("<str:host>/revoke/", revoke, name="posting_revoke"),
]
