"""Calls authenticated as the GitHub App itself: listing installations and minting tokens."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import jwt
from pydantic import AwareDatetime, BaseModel, TypeAdapter

from reviewhub.config import clock
from reviewhub.core.adapters.errors import ForgeRefused
from reviewhub.core.adapters.http import ForgeClient, github_api_url
from reviewhub.core.domain.text import Text
from reviewhub.forges.adapters.gitea.replies import Id, User
from reviewhub.forges.domain import Installation, InstallationToken

# GitHub's clock is not ours, and it refuses a JWT from the future or for over ten minutes.
_BACKDATED_SECONDS = 60
_VALID_SECONDS = 8 * 60


class _Installation(BaseModel):
    id: Id
    account: User | None = None
    suspended_at: AwareDatetime | None = None

    def facts(self) -> Installation:
        account = self.account.login if self.account else ""
        return Installation(self.id, account, self.suspended_at is not None)


class _Token(BaseModel):
    token: Text
    expires_at: AwareDatetime


class AppPage(BaseModel):
    html_url: Text

    def page_url(self, web_url: str) -> str:
        """Each edition of GitHub places it differently, and ghe.com under the owner's name."""
        # Behind a proxy GitHub names another address, and an admin is sent only to their own.
        return f"{web_url}/{urlsplit(self.html_url).path.strip('/')}"


_PAGE = TypeAdapter(AppPage)
_INSTALLATIONS = TypeAdapter(list[_Installation])
_TOKEN = TypeAdapter(_Token)


@dataclass(frozen=True, slots=True)
class AppApi:
    web_url: str
    app_id: int
    private_key: str = field(repr=False)

    def installations(self) -> list[Installation]:
        with self._client() as client:
            pages = client.pages("/app/installations", {"per_page": 100})
            return [each.facts() for page in pages for each in page.read(_INSTALLATIONS)]

    def page_url(self) -> str:
        with self._client() as client:
            return client.get("/app").read(_PAGE).page_url(self.web_url)

    def mint(self, installation_id: int) -> InstallationToken:
        with self._client() as client:
            reply = client.post(f"/app/installations/{installation_id}/access_tokens", {})
        minted = reply.read(_TOKEN)
        return InstallationToken(minted.token, minted.expires_at)

    @contextmanager
    def _client(self) -> Iterator[ForgeClient]:
        with closing(ForgeClient(github_api_url(self.web_url), token=self._jwt())) as client:
            yield client

    def _jwt(self) -> str:
        now = int(clock.now().timestamp())
        claims = {
            "iss": str(self.app_id),
            "iat": now - _BACKDATED_SECONDS,
            "exp": now + _VALID_SECONDS,
        }
        try:
            return jwt.encode(claims, self.private_key, algorithm="RS256")
        except (jwt.PyJWTError, ValueError):
            raise ForgeRefused("The App's private key is unusable. Create the App again.") from None
