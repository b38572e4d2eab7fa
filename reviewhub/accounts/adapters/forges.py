"""Looking up a forge token's user, and their membership of the configured groups."""

from contextlib import closing
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter

from reviewhub.accounts.domain.sign_in import (
    Profile,
    ProviderKind,
    ProviderRegistration,
    first_shared,
)
from reviewhub.core.adapters import http
from reviewhub.core.adapters.errors import ForgeRefused, NotFound
from reviewhub.core.adapters.http import ForgeClient

TIMEOUT_SECONDS = 8.0


class _Account(BaseModel):
    id: int
    login: str


class _GitLabAccount(BaseModel):
    id: int
    username: str


class _GitLabGroups(BaseModel):
    groups: list[str] = []


class _Membership(BaseModel):
    state: str


class _Organisation(BaseModel):
    username: str


class _Team(BaseModel):
    name: str
    organization: _Organisation


def scopes(app: ProviderRegistration) -> list[str]:
    """The minimal OAuth scopes. Group access is requested only if groups are configured."""
    for_profile, for_groups = {
        ProviderKind.GITHUB: ("read:user", "read:org"),
        ProviderKind.GITLAB: ("read_user", "openid"),
        ProviderKind.GITEA: ("read:user", "read:organization"),
    }[app.kind]
    # Gitea refuses a returning person if the scopes differ from those that they first granted.
    is_fixed = app.kind is ProviderKind.GITEA
    return [for_profile, for_groups] if app.groups or is_fixed else [for_profile]


def profile(app: ProviderRegistration, token: str) -> Profile:
    read, api_url = {
        ProviderKind.GITHUB: (_on_github, http.github_api_url(app.url)),
        ProviderKind.GITLAB: (_on_gitlab, app.url),
        ProviderKind.GITEA: (_on_gitea, f"{app.url}/api/v1"),
    }[app.kind]
    with closing(ForgeClient(api_url, token=token, timeout_seconds=TIMEOUT_SECONDS)) as client:
        return read(client, app.groups)


def _on_github(client: ForgeClient, groups: tuple[str, ...]) -> Profile:
    account = client.get("/user").read(TypeAdapter(_Account))
    group = next((each for each in groups if _is_in_on_github(client, account.login, each)), "")
    return Profile(str(account.id), account.login, member_of=group)


def _is_in_on_github(client: ForgeClient, login: str, group: str) -> bool:
    organisation, _, team = (quote(part, safe="") for part in group.partition("/"))
    path = f"/user/memberships/orgs/{organisation}"
    if team:
        path = f"/orgs/{organisation}/teams/{team}/memberships/{quote(login, safe='')}"
    try:
        # Someone who has not accepted the organisation's invitation is "pending".
        return client.get(path).read(TypeAdapter(_Membership)).state == "active"
    except (NotFound, ForgeRefused):
        # An organisation that has not approved the application refuses to say.
        return False


def _on_gitlab(client: ForgeClient, groups: tuple[str, ...]) -> Profile:
    account = client.get("/api/v4/user").read(TypeAdapter(_GitLabAccount))
    # The groups API would need a token that reads all their code.
    held = client.get("/oauth/userinfo").read(TypeAdapter(_GitLabGroups)).groups if groups else []
    group = first_shared(groups, held, any_case=True)
    return Profile(str(account.id), account.username, member_of=group)


def _on_gitea(client: ForgeClient, groups: tuple[str, ...]) -> Profile:
    account = client.get("/user").read(TypeAdapter(_Account))
    held: list[str] = []
    if any("/" not in group for group in groups):
        for page in client.pages("/user/orgs", {"limit": 50}):
            held += [each.username for each in page.read(TypeAdapter(list[_Organisation]))]
    if any("/" in group for group in groups):
        for page in client.pages("/user/teams", {"limit": 50}):
            teams = page.read(TypeAdapter(list[_Team]))
            held += [f"{team.organization.username}/{team.name}" for team in teams]
    group = first_shared(groups, held, any_case=True)
    return Profile(str(account.id), account.login, member_of=group)
