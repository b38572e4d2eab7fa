"""Why a call to a forge failed, in one line that an admin can act on."""

import json
import re
import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

import httpx

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import Quota
from reviewhub.core.domain.text import storable

DEFAULT_WAIT_SECONDS = 60.0
MAX_WAIT_SECONDS = 3600.0
# GitHub's secondary limits may show in nothing but the message.
_LIMIT_MESSAGE = re.compile("rate limit|abuse detection", re.IGNORECASE)


class ForgeError(Exception):
    pass


class ForgeUnavailable(ForgeError):
    """No answer, or a server error. A write may have landed all the same."""


class ForgeRefused(ForgeError):
    """The credentials are wrong, or lack a permission."""


class TokenRejected(ForgeRefused):
    """The token itself is wrong, expired or revoked."""


class NotFound(ForgeError):
    """It is not there, or is hidden from these credentials."""

    def __init__(self, message: str, *, said: str = "") -> None:
        super().__init__(message)
        # The forge's error message, which may say which it is.
        self.said = said


class NotOnThisPlan(ForgeError):
    """The account's plan lacks the feature, whatever the token."""


class RateLimited(ForgeError):
    def __init__(self, message: str, *, wait_seconds: float, is_guess: bool = False) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds
        # The forge did not say how long to wait.
        self.is_guess = is_guess


class TooLarge(ForgeError):
    pass


class HeadMoved(ForgeError):
    """The pull changed while its diff was being read."""


class BadSignature(Exception):
    pass


class MalformedDelivery(Exception):
    pass


def not_an_api(url: httpx.URL) -> ForgeError:
    return ForgeError(
        f"{url.netloc.decode()} did not answer like a forge's API. "
        "Check the URL and the kind of forge."
    )


def error_for_transport(url: httpx.URL, error: Exception) -> ForgeError:
    host = url.netloc.decode()
    causes = _causes(error)
    if isinstance(error, httpx.TimeoutException):
        return ForgeUnavailable(f"{host} did not answer in time.")
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
        return ForgeUnavailable(
            f"The TLS certificate of {host} is not trusted. "
            "For a private authority, set SSL_CERT_FILE."
        )
    if not isinstance(error, httpx.ConnectError | UnicodeError):
        return ForgeUnavailable(f"The connection to {host} broke before its reply was read.")
    if any(isinstance(cause, ssl.SSLError) for cause in causes):
        return ForgeUnavailable(f"TLS failed with {host}. Check whether its URL is http or https.")
    if any(isinstance(cause, ConnectionRefusedError) for cause in causes):
        return ForgeUnavailable(
            f"{host} refused the connection. Check the URL, and that the forge is running."
        )
    return ForgeUnavailable(f"Could not reach {host}. Check the URL and the network.")


def error_for_reply(
    url: httpx.URL, status: int, headers: httpx.Headers, body: bytes, *, token: str
) -> ForgeError:
    host = url.netloc.decode()
    message = _message(body, token)
    said = f" It said: {message}" if message else ""
    out_of_quota = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"
    if status == 429 or (status == 403 and (out_of_quota or _LIMIT_MESSAGE.search(message))):
        wait = wait_seconds(headers)
        cause = f"{host} is limiting requests for {wait:.0f} s."
        return RateLimited(cause, wait_seconds=wait, is_guess=not out_of_quota)
    if status >= 500 or status == 408:
        return ForgeUnavailable(f"{host} answered with an error (HTTP {status}).{said}")
    if status == 401 and token:
        return TokenRejected(f"{host} refused the token. Check the token, its expiry and the URL.")
    if status == 403 and message.startswith("Upgrade to GitHub"):
        return NotOnThisPlan(
            "GitHub Free cannot protect a private repository, so no status can hold a merge. "
            "Move its owner to a paid plan, or make it public."
        )
    if status in (401, 403):
        lack = "The token lacks a permission" if token else "A token is needed"
        wanted = storable(headers.get("x-accepted-github-permissions", ""))[:100]
        wants = f" It wants {wanted}." if wanted else ""
        return ForgeRefused(f"{lack} on {host} (HTTP {status}).{wants}{said}")
    if status in (404, 410):
        # A forge explains a missing thing in JSON; any other server, or a wrong sub-path, does not.
        if "json" not in headers.get("content-type", ""):
            return not_an_api(url)
        cause = f"{url.path!r} was not found on {host}, or the token cannot see it."
        return NotFound(cause, said=message)
    return ForgeError(f"{host} rejected the request (HTTP {status}).{said}")


def quota_in(headers: httpx.Headers) -> Quota | None:
    """None where the forge sets no limit, as an Enterprise Server by default does not."""
    prefix = "x-ratelimit" if "x-ratelimit-limit" in headers else "ratelimit"
    with suppress(KeyError, ValueError, OverflowError, OSError):
        limit, remaining, reset = (
            int(headers[f"{prefix}-{name}"]) for name in ("limit", "remaining", "reset")
        )
        latest = clock.now() + timedelta(seconds=MAX_WAIT_SECONDS)
        if 0 <= remaining <= limit < 2**31:
            return Quota(limit, remaining, min(datetime.fromtimestamp(reset, UTC), latest))
    return None


def wait_seconds(headers: httpx.Headers) -> float:
    retry_after = headers.get("retry-after", "")
    wait = DEFAULT_WAIT_SECONDS
    with suppress(ValueError, TypeError, OverflowError):
        if retry_after.isdigit():
            wait = float(retry_after)
        elif retry_after:
            wait = (parsedate_to_datetime(retry_after) - clock.now()).total_seconds()
        elif headers.get("x-ratelimit-remaining") == "0":
            wait = int(headers.get("x-ratelimit-reset", "")) - clock.now().timestamp()
    return min(max(wait, 1.0), MAX_WAIT_SECONDS)


def _causes(error: BaseException | None) -> list[BaseException]:
    causes: list[BaseException] = []
    while error is not None and error not in causes:
        causes.append(error)
        error = error.__cause__ or error.__context__
    return causes


def _message(body: bytes, token: str) -> str:
    try:
        document = json.loads(body)
        said = document.get("message") or document.get("error_description") or document.get("error")
        message = " ".join([str(said or ""), *_details(document.get("errors"))])
    except (ValueError, TypeError, AttributeError, RecursionError):
        return ""
    if token:
        message = message.replace(token, "[token]")
    return " ".join(storable(message).split())[:200]


def _details(errors: object) -> list[str]:
    """GitHub's message for a refused write is only "Validation Failed"."""
    listed = errors if isinstance(errors, list) else [errors]
    details = (each.get("message") if isinstance(each, dict) else each for each in listed)
    return [detail for detail in details if isinstance(detail, str)]
