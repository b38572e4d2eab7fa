"""The authorisation code flow, by allauth's OAuth client. Signing in keeps no token.

allauth's provider classes are not used: those for GitHub and Gitea serve one host, fixed at start.
"""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import httpx
from allauth.socialaccount.providers.oauth2.client import OAuth2Client, OAuth2Error
from allauth.socialaccount.providers.oauth2.utils import generate_code_challenge
from django.http import HttpRequest
from pydantic import TypeAdapter, ValidationError

from reviewhub.accounts.adapters import forges, openid
from reviewhub.accounts.domain.posting import GrantedTokens
from reviewhub.accounts.domain.sign_in import Profile, ProviderKind, ProviderRegistration
from reviewhub.config import clock
from reviewhub.core.adapters.errors import ForgeRefused, ForgeUnavailable, TokenRejected

_SESSION_KEY = "sign_in_states"
_STATE_SECONDS = 600
# One for each tab that is signing in.
_MAX_STATES = 10
_TOKENS = TypeAdapter(GrantedTokens)
_FORGE_PATHS = {
    ProviderKind.GITHUB: ("/login/oauth/authorize", "/login/oauth/access_token"),
    ProviderKind.GITEA: ("/login/oauth/authorize", "/login/oauth/access_token"),
    ProviderKind.GITLAB: ("/oauth/authorize", "/oauth/token"),
}


def begin(
    request: HttpRequest,
    app: ProviderRegistration,
    purpose: Mapping[str, Any],
    *,
    scopes: Sequence[str] | None = None,
) -> str:
    """Returns where to send the browser. The session keeps `purpose` for ten minutes.

    `scopes` replaces those that signing in with a forge needs.
    """
    if app.kind is ProviderKind.OIDC:
        address = openid.discover(app).authorization_endpoint
        scopes = ["openid", "profile", "email", *app.extra_scopes]
    else:
        address = app.url + _FORGE_PATHS[app.kind][0]
        scopes = forges.scopes(app) if scopes is None else scopes
    challenge = generate_code_challenge()
    state = {**purpose, "verifier": challenge.pop("code_verifier")}
    client = OAuth2Client(request, app.client_id, "", "POST", "", app.callback_url)
    client.state = secrets.token_urlsafe(16)
    begun = [client.state, app.callback_url, clock.now().timestamp(), state]
    request.session[_SESSION_KEY] = [*request.session.get(_SESSION_KEY, []), begun][-_MAX_STATES:]
    # Sorted, since Gitea refuses a returning person whose scopes come in another order.
    query = client.get_redirect_url("", [], {**challenge, "scope": " ".join(sorted(set(scopes)))})
    return f"{address}{'&' if '?' in address else '?'}{query.removeprefix('?')}"


def take_state(request: HttpRequest, app: ProviderRegistration) -> dict[str, Any] | None:
    """Pops the state that `begin` saved in the session."""
    pending = request.session.get(_SESSION_KEY, [])
    for position, (state_id, callback_url, began_at, state) in enumerate(pending):
        if (state_id, callback_url) == (request.GET.get("state"), app.callback_url):
            request.session[_SESSION_KEY] = pending[:position] + pending[position + 1 :]
            return dict(state) if clock.now().timestamp() - began_at <= _STATE_SECONDS else None
    return None


def finish(
    request: HttpRequest, app: ProviderRegistration, state: Mapping[str, Any], *, secret: str
) -> Profile:
    found = openid.discover(app) if app.kind is ProviderKind.OIDC else None
    tokens = _exchange(request, app, state, secret, found)
    if found:
        return openid.profile(app, found, tokens)
    return forges.profile(app, str(tokens["access_token"]))


def granted_tokens(
    request: HttpRequest, app: ProviderRegistration, state: Mapping[str, Any], *, secret: str
) -> GrantedTokens:
    try:
        return _TOKENS.validate_python(_exchange(request, app, state, secret, None))
    except ValidationError:
        raise ForgeRefused("It gave no usable token.") from None


def refresh(
    kind: ProviderKind, url: str, *, client_id: str, secret: str, refresh_token: str
) -> GrantedTokens:
    form = {
        "grant_type": "refresh_token",
        "refresh_token": refresh_token,
        "client_id": client_id,
        "client_secret": secret,
    }
    try:
        reply = httpx.post(
            url + _FORGE_PATHS[kind][1],
            data=form,
            headers={"Accept": "application/json"},
            timeout=forges.TIMEOUT_SECONDS,
        )
    except httpx.HTTPError:
        raise ForgeUnavailable(f"{url} did not answer.") from None
    # GitHub refuses with 200.
    if reply.status_code not in (200, 400, 401):
        raise ForgeUnavailable(f"{url} answered with HTTP {reply.status_code}.")
    try:
        return _TOKENS.validate_json(reply.content)
    except ValidationError:
        raise TokenRejected(f"{url} would not renew the token.") from None


def _exchange(
    request: HttpRequest,
    app: ProviderRegistration,
    state: Mapping[str, Any],
    secret: str,
    found: openid.Discovery | None,
) -> dict[str, Any]:
    client = OAuth2Client(
        request,
        app.client_id,
        secret,
        "POST",
        found.token_endpoint if found else app.url + _FORGE_PATHS[app.kind][1],
        app.callback_url,
        headers={"Accept": "application/json"},
        basic_auth=found is not None
        and "client_secret_post" not in found.token_endpoint_auth_methods_supported,
    )
    # Neither is chained or quoted: the provider's reply can echo what was sent.
    try:
        return dict(client.get_access_token(request.GET["code"], state["verifier"]))
    except (OAuth2Error, KeyError, ValueError):
        raise ForgeRefused(
            "It gave no token. It may be down, or the client ID or secret may be wrong."
        ) from None
    except OSError:
        raise ForgeUnavailable(f"{app.url} did not answer.") from None
