"""OpenID Connect: a provider's endpoints, and parsing its claims."""

from contextlib import closing
from typing import Annotated, Any

import jwt
from pydantic import BaseModel, Field, TypeAdapter

from reviewhub.accounts.adapters.forges import TIMEOUT_SECONDS
from reviewhub.accounts.domain.sign_in import (
    DISCOVERY_PATH,
    Profile,
    ProviderRegistration,
    first_shared,
)
from reviewhub.core.adapters.errors import ForgeError
from reviewhub.core.adapters.http import ForgeClient

_Address = Annotated[str, Field(pattern=r"^https?://[^/\s]+/\S*$")]


class Discovery(BaseModel):
    issuer: str
    authorization_endpoint: _Address
    token_endpoint: _Address
    userinfo_endpoint: _Address | None = None
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]


def discover(app: ProviderRegistration) -> Discovery:
    with closing(ForgeClient(app.url, timeout_seconds=TIMEOUT_SECONDS)) as client:
        return client.get(DISCOVERY_PATH).read(TypeAdapter(Discovery))


def profile(app: ProviderRegistration, found: Discovery, tokens: dict[str, Any]) -> Profile:
    claims = _id_claims(app, found, tokens.get("id_token", ""))
    if found.userinfo_endpoint:
        more = _user_info(found.userinfo_endpoint, str(tokens["access_token"]))
        if more.get("sub") != claims["sub"]:
            raise ForgeError("The ID token and the user info are about different people.")
        claims |= more
    held = claims.get(app.groups_claim)
    email = str(claims.get("email") or "")
    return Profile(
        subject=str(claims["sub"]),
        login=str(claims.get("preferred_username") or email or claims["sub"]),
        email=email if claims.get("email_verified") is True else "",
        member_of=first_shared(
            app.groups,
            [
                each
                for each in (held if isinstance(held, list) else [held])
                if isinstance(each, str)
            ],
            any_case=False,
        ),
    )


def _id_claims(app: ProviderRegistration, found: Discovery, id_token: str) -> dict[str, Any]:
    try:
        # It came straight from the token endpoint, so OpenID Connect Core (3.1.3.7) lets the
        # connection stand in for the signature.
        claims = jwt.decode(
            id_token,
            issuer=found.issuer,
            audience=app.client_id,
            options={
                "verify_signature": False,
                "verify_iss": True,
                "verify_aud": True,
                "verify_exp": True,
            },
        )
    except jwt.PyJWTError:
        raise ForgeError(
            "The ID token is missing, has expired, or names another issuer or client."
        ) from None
    if not claims.get("sub"):
        raise ForgeError("The ID token names nobody.")
    return claims


def _user_info(address: str, token: str) -> dict[str, Any]:
    base, _, last = address.rpartition("/")
    with closing(ForgeClient(base, token=token, timeout_seconds=TIMEOUT_SECONDS)) as client:
        return client.get(f"/{last}").read(TypeAdapter(dict[str, Any]))
