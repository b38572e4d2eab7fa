"""Who gets in, and what keeps one environment's pages away from another's."""

import re
from datetime import UTC, datetime

from aiohttp import web
from multidict import CIMultiDict

from reviewhub.recipes.domain import admission
from reviewhub.runner.proxy import pages

COOKIE = "reviewhub-admission"
_COOKIE_DOMAIN = re.compile(r";\s*domain\s*=[^;]*", re.IGNORECASE)
_SHARED_CACHING = re.compile(r"public|private|s-maxage", re.IGNORECASE)


class Guard:
    def __init__(self, scheme: str) -> None:
        self._scheme = scheme
        # With this prefix, browsers let no sibling host set the cookie. It needs TLS.
        self._cookie = f"__Host-{COOKIE}" if scheme == "https" else COOKIE
        self._started_at = datetime.now(UTC).replace(microsecond=0)
        self._taken: set[admission.AdmissionTicket] = set()

    def enter(self, request: web.BaseRequest, admission_key: str) -> web.Response:
        now = datetime.now(UTC)
        text = request.query.get("ticket", "")
        ticket = admission.read_ticket(text, admission_key=admission_key, now=now)
        if request.method != "GET" or not ticket or ticket in self._taken:
            return pages.refusal()
        # It may have been taken before a restart.
        if ticket.expires_at - admission.TICKET_LIFETIME < self._started_at:
            return pages.refusal()
        self._taken = {ticket, *(taken for taken in self._taken if taken.expires_at > now)}
        response = pages.forwarding(ticket.page)
        response.set_cookie(
            self._cookie,
            admission.make_cookie(admission_key=admission_key, now=now),
            max_age=int(admission.COOKIE_LIFETIME.total_seconds()),
            secure=self._scheme == "https",
            httponly=True,
            samesite="Lax",
        )
        return response

    def refusal_for(self, request: web.BaseRequest, admission_key: str) -> web.Response | None:
        now = datetime.now(UTC)
        # A page can add a cookie of the same name on another path, so each one is tried.
        if not any(
            admission.is_valid_cookie(value, admission_key=admission_key, now=now)
            for name, _, value in (pair.partition("=") for pair in _cookies(request))
            if name == self._cookie
        ):
            return pages.refusal()
        if self._is_from_own_page(request):
            return None
        # Such as the return from an outside sign-in.
        if request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document":
            return pages.confirmation(request.rel_url.raw_path_qs)
        return pages.refusal()

    def _is_from_own_page(self, request: web.BaseRequest) -> bool:
        """Hosts under one domain are one site, so SameSite does not keep them apart."""
        if site := request.headers.get("Sec-Fetch-Site"):
            return site in ("same-origin", "none")
        # Browsers leave that header out for WebSockets, and without TLS except on localhost.
        own = f"{self._scheme}://{request.host}"
        source = request.headers.get("Origin") or request.headers.get("Referer") or own
        return f"{source}/".startswith(f"{own}/")


def cookies_for_upstream(request: web.BaseRequest) -> str:
    return "; ".join(pair for pair in _cookies(request) if not _is_ours(pair))


def confine(headers: CIMultiDict[str]) -> None:
    """Keeps a reply, and the cookies that it sets, to its own host and its own reader."""
    for cookie in headers.popall("Set-Cookie", []):
        if not _is_ours(cookie.partition(";")[0]):
            headers.add("Set-Cookie", _COOKIE_DOMAIN.sub("", cookie))
    # The first would clear the cookies of every environment under the domain.
    for name in ("Clear-Site-Data", "Access-Control-Allow-Origin"):
        headers.popall(name, [])
    # A browser's cache answers without asking the guard.
    headers["Cross-Origin-Resource-Policy"] = "same-origin"
    headers.add("Content-Security-Policy", "frame-ancestors 'self'")
    headers["Origin-Agent-Cluster"] = "?1"
    caching = map(str.strip, ",".join(headers.getall("Cache-Control", [])).split(","))
    kept = [word for word in caching if word and not _SHARED_CACHING.match(word)]
    headers["Cache-Control"] = ", ".join(["private", *kept])


def _cookies(request: web.BaseRequest) -> list[str]:
    pairs = ";".join(request.headers.getall("Cookie", [])).split(";")
    return [pair.strip() for pair in pairs if pair.strip()]


def _is_ours(pair: str) -> bool:
    return pair.lstrip("= \t").partition("=")[0].strip().removeprefix("__Host-") == COOKIE
