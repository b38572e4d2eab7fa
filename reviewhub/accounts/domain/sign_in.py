"""Value types for sign-in providers and the profiles that they return."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class ProviderKind(StrEnum):
    GITHUB = "github"
    GITLAB = "gitlab"
    GITEA = "gitea"
    OIDC = "oidc"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    ProviderKind.GITHUB: "GitHub",
    ProviderKind.GITLAB: "GitLab",
    ProviderKind.GITEA: "Gitea or Forgejo",
    ProviderKind.OIDC: "OpenID Connect",
}
DISCOVERY_PATH = "/.well-known/openid-configuration"
PUBLIC_URLS = {ProviderKind.GITHUB: "https://github.com", ProviderKind.GITLAB: "https://gitlab.com"}


@dataclass(frozen=True, slots=True)
class ProviderRegistration:
    """ReviewHub's OAuth client registration with a provider."""

    kind: ProviderKind
    url: str
    client_id: str
    callback_url: str
    groups: tuple[str, ...]
    groups_claim: str
    extra_scopes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Profile:
    # A forge's numeric id or an OpenID subject. Unlike a login, it never passes to someone else.
    subject: str
    login: str
    # Only if the provider has verified it. It is for notifications, and matches no account.
    email: str = ""
    # The first of the named organisations or groups that the person is in.
    member_of: str = ""


def first_shared(named: Iterable[str], held: Iterable[str], *, any_case: bool) -> str:
    fold = str.lower if any_case else str
    theirs = {fold(group) for group in held}
    return next((group for group in named if fold(group) in theirs), "")
