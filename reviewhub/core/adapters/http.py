"""The HTTP client that every forge adapter uses."""

import json
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from typing import IO, Any, Protocol, TypeVar
from urllib.parse import urlsplit

import httpx
from pydantic import TypeAdapter, ValidationError

from reviewhub.core.adapters.errors import (
    ForgeError,
    ForgeRefused,
    ForgeUnavailable,
    TooLarge,
    error_for_reply,
    error_for_transport,
    not_an_api,
    quota_in,
)
from reviewhub.core.domain.forge_facts import Quota

USER_AGENT = "ReviewHub"
TIMEOUT_SECONDS = 20.0
MAX_REPLY_BYTES = 20 * 1024 * 1024
MAX_PAGES = 200
MAX_REDIRECTS = 3
DOWNLOAD_SECONDS = 180
Shape = TypeVar("Shape")
Params = Mapping[str, str | int]
_PUBLIC_HOSTS = frozenset({"github.com", "www.github.com"})
_DATA_RESIDENCY_SUFFIX = ".ghe.com"


@dataclass(frozen=True, slots=True)
class HttpReply:
    url: httpx.URL
    status: int
    headers: httpx.Headers
    body: bytes
    # The body went past the size cap, and holds only its beginning.
    cut_short: bool
    next_link: str

    def read(self, shape: TypeAdapter[Shape]) -> Shape:
        source = f"{self.url.netloc.decode()}{self.url.path}"
        if self.cut_short:
            raise ForgeError(f"The reply from {source!r} is too large to read.")
        try:
            return shape.validate_python(json.loads(self.body.decode(errors="replace")))
        except ValidationError as error:
            field = ".".join(map(str, error.errors()[0]["loc"])) or "the whole reply"
            raise ForgeError(
                f"Unexpected reply from {source!r} ({field}). Check the URL and the kind of forge."
            ) from None
        except (ValueError, RecursionError):
            raise not_an_api(self.url) from None


@dataclass(frozen=True, slots=True)
class CachedReply:
    body: bytes
    etag: str = ""
    next_link: str = ""


class ReplyCache(Protocol):
    """An ETag cache for one set of credentials. Entries may be evicted at any time."""

    def get(self, key: str) -> CachedReply | None: ...

    def put(self, key: str, reply: CachedReply) -> None: ...


class NoCache:
    def get(self, key: str) -> CachedReply | None:
        return None

    def put(self, key: str, reply: CachedReply) -> None:
        pass


NO_CACHE = NoCache()


class ForgeClient:
    """Sends the token to one host only."""

    def __init__(
        self,
        api_url: str,
        *,
        token: str = "",
        token_header: str = "",
        headers: Mapping[str, str] | None = None,
        timeout_seconds: float = TIMEOUT_SECONDS,
        max_reply_bytes: int = MAX_REPLY_BYTES,
        cache: ReplyCache = NO_CACHE,
        note_quota: Callable[[Quota], None] | None = None,
    ) -> None:
        self._cache = cache
        self._note_quota = note_quota
        self._api_url = _checked_url(api_url)
        self._token = token.strip()
        if not all("!" <= character <= "~" for character in self._token):
            raise ForgeRefused("The token holds spaces or unusual characters. Copy it again.")
        self._timeout_seconds = timeout_seconds
        self._max_reply_bytes = max_reply_bytes
        sign_in = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        if self._token and token_header:
            sign_in = {token_header: self._token}
        self._client = httpx.Client(
            headers={
                "User-Agent": USER_AGENT,
                "Accept": "application/json",
                **sign_in,
                **(headers or {}),
            },
            timeout=timeout_seconds,
            verify=_ssl_context(),
        )

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, params: Params | None = None) -> HttpReply:
        return self._get_unless_unchanged(self._url(path, params))

    def head(self, path: str, params: Params | None = None) -> HttpReply:
        return self._request("HEAD", self._url(path, params))

    def post(self, path: str, document: Mapping[str, Any]) -> HttpReply:
        return self.send("POST", path, document)

    def send(self, method: str, path: str, document: Mapping[str, Any]) -> HttpReply:
        return self._request(method, self._url(path), document)

    def pages(
        self,
        path: str,
        params: Params | None = None,
        *,
        max_pages: int = MAX_PAGES,
        keep: bool = True,
    ) -> Iterator[HttpReply]:
        """Fetches each page when asked for it. Raises at the cap, so no list is cut silently.

        `keep=False` is for a list that will not be asked for again.
        """
        url = self._url(path, params)
        for _ in range(max_pages):
            reply = self._get_unless_unchanged(url) if keep else self._request("GET", url)
            yield reply
            if not reply.next_link:
                return
            url = _resolved(reply.url, reply.next_link)
            if not self._is_own(url) or not url.path.startswith(self._api_url.path):
                # A forge behind a proxy links to its public address. Only the position is used.
                url = reply.url.copy_with(query=url.query)
        raise ForgeError(f"The list at {path!r} has more than {max_pages} pages.")

    def download(
        self, path: str, into: IO[bytes], *, most_bytes: int, params: Params | None = None
    ) -> None:
        """Follows a redirect to another host, such as object storage, with none of our headers."""
        url = self._url(path, params)
        try:
            for _ in range(MAX_REDIRECTS + 1):
                request = self._download_request(url)
                with closing(self._client.send(request, stream=True)) as response:
                    if not response.has_redirect_location:
                        return self._save(response, into, most_bytes)
                    url = _resolved(url, response.headers["location"])
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise error_for_transport(url, error) from None
        raise ForgeError(f"{url.netloc.decode()} keeps redirecting. Check the forge's URL.")

    def _download_request(self, url: httpx.URL) -> httpx.Request:
        # GitLab refuses an archive to some other values of Accept.
        headers = {"Accept": "*/*", "User-Agent": USER_AGENT}
        if self._is_own(url):
            return self._client.build_request("GET", url, headers=headers)
        if url.scheme not in ("https", self._api_url.scheme):
            raise ForgeError(
                f"{self._api_url.netloc.decode()} redirects to an address without TLS."
            )
        return httpx.Request("GET", url, headers=headers)

    def _save(self, response: httpx.Response, into: IO[bytes], most_bytes: int) -> None:
        url, status, host = response.url, response.status_code, response.url.netloc.decode()
        if status != 200 and self._is_own(url):
            body = next(response.iter_bytes(4096), b"")
            raise error_for_reply(url, status, response.headers, body, token=self._token)
        if status != 200:
            raise ForgeUnavailable(f"{host} answered a download with HTTP {status}.")
        deadline, size = time.monotonic() + DOWNLOAD_SECONDS, 0
        for chunk in response.iter_bytes():
            size += into.write(chunk)
            if size > most_bytes:
                raise TooLarge(f"The file from {host} is over {most_bytes:,} bytes.")
            if time.monotonic() > deadline:
                raise ForgeUnavailable(f"{host} is answering too slowly.")

    def _url(self, path: str, params: Params | None = None) -> httpx.URL:
        try:
            return httpx.URL(str(self._api_url).rstrip("/") + path, params=params)
        except httpx.InvalidURL:
            raise ForgeError(f"{path[:100]!r} cannot be part of an address.") from None

    def _is_own(self, url: httpx.URL) -> bool:
        own = self._api_url
        return (url.scheme, url.netloc, url.userinfo) == (own.scheme, own.netloc, b"")

    def _get_unless_unchanged(self, url: httpx.URL) -> HttpReply:
        kept = self._cache.get(str(url))
        reply = self._request("GET", url, etag=kept.etag if kept else "")
        if kept and reply.status == 304:
            next_link = reply.next_link or kept.next_link
            return replace(reply, status=200, body=kept.body, next_link=next_link)
        etag = reply.headers.get("etag", "")
        if etag and etag.isascii() and not reply.cut_short:
            self._cache.put(str(url), CachedReply(reply.body, etag, reply.next_link))
        return reply

    def _request(
        self, method: str, url: httpx.URL, document: Mapping[str, Any] | None = None, etag: str = ""
    ) -> HttpReply:
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._send(method, url, document, etag)
            if self._note_quota and (quota := quota_in(reply.headers)):
                self._note_quota(quota)
            if reply.status not in (301, 302, 303, 307, 308) or "location" not in reply.headers:
                break
            # The method is kept: Gitea answers a write to a renamed repository with a redirect.
            url = _resolved(url, reply.headers["location"])
            if not self._is_own(url):
                raise ForgeError(
                    f"{self._api_url.netloc.decode()} redirects to {url.scheme}://"
                    f"{url.netloc.decode()}. If the forge is there, connect with that URL."
                )
        else:
            raise ForgeError(f"{url.netloc.decode()} keeps redirecting. Check the forge's URL.")
        if etag and reply.status == 304:
            return reply
        if not 200 <= reply.status < 300:
            raise error_for_reply(url, reply.status, reply.headers, reply.body, token=self._token)
        if "html" in reply.headers.get("content-type", ""):
            raise not_an_api(url)
        return reply

    def _send(
        self, method: str, url: httpx.URL, document: Mapping[str, Any] | None, etag: str
    ) -> HttpReply:
        headers = {"If-None-Match": etag} if etag else {}
        # httpx times each read alone, so a reply that trickles in would never end.
        deadline = time.monotonic() + 2 * self._timeout_seconds
        body = bytearray()
        try:
            with self._client.stream(method, url, json=document, headers=headers) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > self._max_reply_bytes:
                        break
                    if time.monotonic() > deadline:
                        raise ForgeUnavailable(f"{url.netloc.decode()} is answering too slowly.")
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            # Not chained: the original can quote a request header.
            raise error_for_transport(url, error) from None
        return HttpReply(
            url=url,
            status=response.status_code,
            headers=response.headers,
            body=bytes(body[: self._max_reply_bytes]),
            cut_short=len(body) > self._max_reply_bytes,
            next_link=response.links.get("next", {}).get("url", ""),
        )


def github_api_url(web_url: str) -> str:
    return _api_host_url(web_url) or f"{web_url.rstrip('/')}/api/v3"


def github_graphql_url(web_url: str) -> str:
    root = _api_host_url(web_url) or f"{web_url.rstrip('/')}/api"
    return f"{root}/graphql"


@cache
def _ssl_context() -> ssl.SSLContext:
    """Loading the certificate store is slow, and every job makes a client."""
    return httpx.create_ssl_context()


def _checked_url(text: str) -> httpx.URL:
    advice = "The forge's URL must look like https://git.example.com, with no password or query."
    try:
        url = httpx.URL(text)
        has_host = bool(url.host) and 0 <= (url.port or 0) <= 65535
    except (httpx.InvalidURL, UnicodeError):
        raise ForgeError(advice) from None
    if url.scheme not in ("http", "https") or not has_host:
        raise ForgeError(advice)
    if url.userinfo or url.query or url.fragment:
        raise ForgeError(advice)
    return url


def _resolved(base: httpx.URL, link: str) -> httpx.URL:
    try:
        return base.join(link)
    except (httpx.InvalidURL, ValueError):
        raise ForgeError(f"{base.netloc.decode()} sent a link that is not an address.") from None


def _api_host_url(web_url: str) -> str:
    """Empty for an Enterprise Server, whose API shares the host of its pages."""
    host = urlsplit(web_url).hostname or ""
    if host in _PUBLIC_HOSTS:
        return "https://api.github.com"
    return f"https://api.{host}" if host.endswith(_DATA_RESIDENCY_SUFFIX) else ""
