"""What a reviewer grants so that ReviewHub can comment in their name."""

from dataclasses import dataclass, field

from reviewhub.accounts.domain.sign_in import ProviderKind

# The least that can comment. A GitHub App has permissions instead, and GitLab nothing narrower.
SCOPES = {
    ProviderKind.GITHUB: (),
    ProviderKind.GITLAB: ("api",),
    ProviderKind.GITEA: ("read:user", "write:issue"),
}


@dataclass(frozen=True, slots=True)
class GrantedTokens:
    access_token: str = field(repr=False)
    refresh_token: str = field(default="", repr=False)
    # In seconds; None for a token that does not expire.
    expires_in: int | None = None
