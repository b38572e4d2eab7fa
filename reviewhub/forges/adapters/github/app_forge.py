"""The GitHub adapter, authenticated as an App installation."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import httpx
from pydantic import BaseModel, TypeAdapter

from reviewhub.core.adapters.errors import ForgeUnavailable
from reviewhub.core.adapters.http import ForgeClient, HttpReply, github_api_url
from reviewhub.core.domain.forge_facts import RepositoryFacts, RepositoryRef
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.gitea.replies import Repository
from reviewhub.forges.adapters.github.forge import PAGE_SIZE, GitHubForge

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}


class _Listing(BaseModel):
    total_count: int
    repositories: list[Repository]


_LISTING = TypeAdapter(_Listing)


class _RenewingClient(ForgeClient):
    """A request refused with 401 took no effect, so even a write is safe to send again."""

    def __init__(self, access: Access, renew: Callable[[], str]) -> None:
        super().__init__(
            github_api_url(access.web_url),
            token=access.token,
            headers=_HEADERS,
            cache=access.cache,
            note_quota=access.note_quota,
        )
        self._renew = renew

    def _send(
        self, method: str, url: httpx.URL, document: Mapping[str, Any] | None, etag: str
    ) -> HttpReply:
        reply = super()._send(method, url, document, etag)
        if reply.status != 401:
            return reply
        self._token = self._renew()
        self._client.headers["Authorization"] = f"Bearer {self._token}"
        return super()._send(method, url, document, etag)


class InstallationForge(GitHubForge):
    def __init__(self, access: Access, *, slug: str, renew: Callable[[str], str]) -> None:
        """`renew` is given a token that GitHub refused, and returns another."""
        super().__init__(access)
        self._client.close()
        self._client = _RenewingClient(access, self._renewed_token)
        self._slug = slug
        self._renew = renew

    def own_login(self, repository: RepositoryRef, sha: str) -> str:
        return f"{self._slug}[bot]"

    def repositories(self) -> list[RepositoryFacts]:
        pages = self._client.pages("/installation/repositories", {"per_page": PAGE_SIZE})
        listings = [page.read(_LISTING) for page in pages]
        found = {each.id: each.facts() for listing in listings for each in listing.repositories}
        # A repository skipped between two pages would look removed.
        if any(listing.total_count > len(found) for listing in listings):
            raise ForgeUnavailable("The App's repositories changed while they were being listed.")
        return list(found.values())

    def _renewed_token(self) -> str:
        self._access = replace(self._access, token=self._renew(self._access.token))
        return self._access.token
