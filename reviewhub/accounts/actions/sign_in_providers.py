"""Setting up the providers that people sign in with."""

from urllib.parse import urlsplit

from django.db import IntegrityError, transaction

from reviewhub.accounts.domain.sign_in import DISCOVERY_PATH, PUBLIC_URLS, ProviderKind
from reviewhub.core.actions import audit
from reviewhub.core.actions.errors import Refused, cleaned
from reviewhub.models import SignInProvider, User


@transaction.atomic
def add_provider(*, kind: ProviderKind, name: str, url: str, actor: User) -> SignInProvider:
    """The provider starts without credentials: getting them takes its callback URL."""
    url = _checked_url(url.strip() or PUBLIC_URLS.get(kind, ""))
    issuer = url if kind is ProviderKind.OIDC else urlsplit(url).netloc
    provider = SignInProvider(kind=kind, url=url, issuer=issuer)
    _save_as(provider, name or kind.label.removesuffix(" or Forgejo"))
    audit.record("provider.added", f"added sign-in with {provider.name} at {url}", actor=actor)
    return provider


@transaction.atomic
def change_provider(
    *,
    provider: SignInProvider,
    name: str,
    client_id: str,
    secret: str,
    groups: str,
    groups_claim: str = "",
    extra_scopes: str = "",
    actor: User,
) -> None:
    """An empty `secret` keeps the stored one. `groups` holds one name a line."""
    if secret:
        provider.secret = secret
    elif not provider.encrypted_secret:
        raise Refused(f"Give the client secret that {provider.name} showed you.")
    named = (line.strip() for line in cleaned(groups, name="The list", limit=2000).splitlines())
    provider.groups = list(dict.fromkeys(filter(None, named)))
    if provider.is_forge and any("://" in each or " " in each for each in provider.groups):
        raise Refused("Give each organisation or group as it is in its address, one a line.")
    provider.client_id = client_id
    provider.groups_claim = groups_claim or "groups"
    provider.extra_scopes = extra_scopes
    _save_as(provider, name)
    open_to = "".join(f", members of {group}" for group in provider.groups)
    summary = f"set up sign-in with {provider.name} for invited people{open_to}"
    audit.record("provider.changed", summary + ("; new secret" if secret else ""), actor=actor)


@transaction.atomic
def remove_provider(*, provider: SignInProvider, actor: User) -> None:
    deleted, _ = SignInProvider.objects.filter(pk=provider.pk).delete()
    if deleted:
        audit.record("provider.removed", f"removed sign-in with {provider.name}", actor=actor)


def _save_as(provider: SignInProvider, name: str) -> None:
    provider.name = cleaned(name, name="The name", limit=60, if_empty="Give a name.")
    try:
        provider.save()
    except IntegrityError:
        raise Refused(f"A provider is already named {provider.name}. Give another name.") from None


def _checked_url(url: str) -> str:
    advice = "The address must look like https://git.example.com, with no password or query."
    try:
        parts = urlsplit(url)
        usual_port = parts.port == {"http": 80, "https": 443}[parts.scheme]
    except (ValueError, KeyError):
        raise Refused(advice) from None
    if not parts.hostname or "@" in parts.netloc or parts.query or parts.fragment:
        raise Refused(advice)
    if " " in url or not url.isprintable():
        raise Refused(advice)
    host = parts.netloc.rpartition(":")[0] if usual_port else parts.netloc
    return f"{parts.scheme}://{host.lower()}{parts.path.rstrip('/').removesuffix(DISCOVERY_PATH)}"
