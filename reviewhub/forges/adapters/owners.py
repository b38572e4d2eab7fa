"""Listing the repositories of an organisation, a user or a group."""

import time
from contextlib import closing
from urllib.parse import quote

from pydantic import AliasChoices, BaseModel, Field, TypeAdapter

from reviewhub.core.adapters.errors import ForgeError, ForgeRefused, NotFound
from reviewhub.core.adapters.http import ForgeClient, Params, github_api_url
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.forges.adapters.base import Access

TIMEOUT_SECONDS = 20


class _ListedRepository(BaseModel):
    path: str = Field(validation_alias=AliasChoices("path_with_namespace", "full_name"))
    archived: bool = False


class _Found(BaseModel):
    data: list[_ListedRepository]


_PAGE: TypeAdapter[list[_ListedRepository] | _Found] = TypeAdapter(list[_ListedRepository] | _Found)


def paths_of_owner(kind: ForgeKind, access: Access, owner: str) -> list[str]:
    """Without the archived ones. The first route is an organisation's, and tells all."""
    api_url, routes = _routes(kind, access.web_url, quote(owner, safe=""))
    ends_at = time.monotonic() + TIMEOUT_SECONDS
    paths: set[str] = set()
    failures = []
    with closing(ForgeClient(api_url, token=access.token)) as client:
        for route, query in routes:
            try:
                listed = _list(client, route, query, ends_at)
            except (NotFound, ForgeRefused) as error:
                failures.append(error)
                continue
            paths |= {path for path in listed if path.lower().startswith(f"{owner.lower()}/")}
            if not failures:
                break
    if paths:
        return sorted(paths, key=str.lower)
    if len(failures) == len(routes) and isinstance(failures[0], ForgeRefused):
        raise failures[0]
    raise NotFound(f"{owner} has no repository at {access.web_url} that the token can see.")


def _routes(kind: ForgeKind, web_url: str, owner: str) -> tuple[str, list[tuple[str, Params]]]:
    full: Params = {"per_page": 100}
    if kind is ForgeKind.GITLAB:
        whole_group = {**full, "include_subgroups": "true", "with_shared": "false"}
        return f"{web_url}/api/v4", [
            (f"/groups/{owner}/projects", whole_group),
            (f"/users/{owner}/projects", full),
        ]
    if kind is ForgeKind.GITHUB:
        # A user's list holds public repositories only, even for that user's token.
        return github_api_url(web_url), [
            (f"/orgs/{owner}/repos", full),
            (f"/users/{owner}/repos", full),
            ("/user/repos", {**full, "affiliation": "owner,collaborator"}),
        ]
    # An owner's list takes a scope that ReviewHub's token need not have; the search does not.
    return f"{web_url}/api/v1", [
        (f"/orgs/{owner}/repos", {"limit": 50}),
        ("/repos/search", {"limit": 50, "q": f"{owner}/"}),
    ]


def _list(client: ForgeClient, route: str, query: Params, ends_at: float) -> list[str]:
    paths = []
    for page in client.pages(route, query, keep=False):
        read = page.read(_PAGE)
        listed = read.data if isinstance(read, _Found) else read
        paths += [each.path for each in listed if not each.archived]
        if page.next_link and time.monotonic() > ends_at:
            raise ForgeError("The list is too long to read here. Paste the repositories instead.")
    return paths
