"""Looking up sign-in providers, forge logins and API tokens."""

import hashlib

from allauth.mfa.models import Authenticator
from django.db.models import QuerySet

from reviewhub.accounts.domain.sign_in import ProviderKind
from reviewhub.models import ApiToken, SignInProvider, User
from reviewhub.system.queries import administration


def providers() -> QuerySet[SignInProvider]:
    return SignInProvider.objects.order_by("name")


def offered() -> QuerySet[SignInProvider]:
    return providers().exclude(encrypted_secret="")


def forge_hosts() -> list[str]:
    return sorted(_connected_hosts() | _provider_hosts())


def hosts_meaning(host: str) -> tuple[str, ...]:
    """The `host` values of admin-linked logins that may sign in from `host`.

    A login linked for every forge counts only while there is one forge: on a second, it may be a
    stranger's.
    """
    return (host, "") if (_connected_hosts() or _provider_hosts()) == {host} else (host,)


def has_second_factor(user: User) -> bool:
    return bool(Authenticator.objects.filter(user=user).exists())


def digest_of(secret: str) -> str:
    # A fast hash will do, since the secret is 256 random bits.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def with_secret(secret: str) -> ApiToken | None:
    return ApiToken.objects.filter(digest=digest_of(secret), revoked_at=None).first()


def _connected_hosts() -> set[str]:
    return set(administration.forge_hosts())


def _provider_hosts() -> set[str]:
    return set(providers().exclude(kind=ProviderKind.OIDC).values_list("issuer", flat=True))
