"""Calling the API of the server at REVIEWHUB_BASE_URL, with REVIEWHUB_TOKEN."""

from typing import Any

import httpx

from reviewhub.config import variables
from reviewhub.config.errors import CannotStart
from reviewhub.config.version import VERSION

TIMEOUT_SECONDS = 60.0


class ServerError(CannotStart):
    """One line that names the cause. `reviewhub` prints it and exits with 1."""


class ServerUnavailable(ServerError):
    """The same call may work later."""

    def __init__(self, message: str, retry_seconds: float = 0) -> None:
        super().__init__(message)
        self.retry_seconds = retry_seconds


def credentials() -> tuple[str, str]:
    """The server's address, and the token."""
    base_url, token = variables.base_url(), variables.text("REVIEWHUB_TOKEN")
    if not base_url:
        raise ServerError("Set REVIEWHUB_BASE_URL to the address of the ReviewHub server.")
    if not token:
        raise ServerError("Set REVIEWHUB_TOKEN to an API token; `token add` makes one.")
    if not all("!" <= character <= "~" for character in token):
        raise ServerError("REVIEWHUB_TOKEN holds spaces or unusual characters. Copy it again.")
    return base_url, token


class ServerClient:
    def __init__(self) -> None:
        self._base_url, self._token = credentials()

    def call(self, method: str, path: str, seconds: float = TIMEOUT_SECONDS, **content: Any) -> Any:
        """Returns the reply's JSON. `path` follows /api/v1; `content` is as httpx takes it."""
        return self._read(self._send(method, path, seconds, content))

    def image(self, path: str, **content: Any) -> tuple[bytes, str]:
        """Its bytes and its format, such as png."""
        reply = self._send("GET", path, TIMEOUT_SECONDS, content)
        kind, _, image_format = reply.headers.get("content-type", "").partition("/")
        if reply.is_success and kind == "image":
            return reply.content, image_format
        self._read(reply)
        raise ServerError(f"{self._base_url} did not answer with an image.")

    def _send(self, method: str, path: str, seconds: float, content: Any) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self._token}", "User-Agent": f"ReviewHub/{VERSION}"}
        url = f"{self._base_url}/api/v1{path}"
        try:
            return httpx.request(method, url, headers=headers, timeout=seconds, **content)
        except httpx.TimeoutException:
            raise ServerUnavailable(f"{self._base_url} did not answer in time.") from None
        except UnicodeError:
            raise ServerError("An argument or REVIEWHUB_BASE_URL is not valid text.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = f"Could not reach {self._base_url}: {error}. Check REVIEWHUB_BASE_URL."
            raise self._error(cause, ServerUnavailable) from None

    def _read(self, reply: httpx.Response) -> Any:
        if reply.has_redirect_location:
            raise self._error(
                f"{self._base_url} redirects to {reply.headers['location'][:200]}. "
                "Set REVIEWHUB_BASE_URL to the server's own address."
            )
        try:
            document = reply.json()
        except (ValueError, RecursionError):
            document = None
        if reply.is_success and document is not None:
            return document
        detail = document.get("detail") if isinstance(document, dict) else None
        status = f"HTTP {reply.status_code}"
        if detail and reply.status_code == 401:
            raise ServerError(f"{self._base_url} refused the token in REVIEWHUB_TOKEN.")
        if reply.status_code == 429:
            wait = reply.headers.get("retry-after", "")
            cause = self._error(str(detail or f"{self._base_url} is limiting calls ({status})."))
            raise ServerUnavailable(str(cause), float(wait) if wait.isdecimal() else 0)
        if detail:
            raise self._error(
                str(detail), ServerUnavailable if reply.is_server_error else ServerError
            )
        if reply.is_server_error:
            raise ServerUnavailable(
                f"{self._base_url} answered with an error ({status}). Try again."
            )
        raise ServerError(
            f"{self._base_url} did not answer like ReviewHub ({status}). Check REVIEWHUB_BASE_URL."
        )

    def _error(self, cause: str, kind: type[ServerError] = ServerError) -> ServerError:
        return kind(" ".join(cause.replace(self._token, "[token]").split())[:600])
