"""Serves every build of the shop. It has no database and remembers nothing."""

from http import HTTPStatus
from urllib.parse import parse_qsl
from wsgiref.types import StartResponse, WSGIEnvironment

from reviewhub.demo.shop.builds import Build, find_build
from reviewhub.demo.shop.pages import ROUTES, Page, Redirect, ShopRequest, problem
from reviewhub.demo.shop.rendering import render
from reviewhub.demo.shop.visits import ShopVisit, first_visit, read_visit, visit_cookie

MAX_FORM_BYTES = 64_000

_NO_BUILD = problem(
    HTTPStatus.NOT_FOUND,
    "No build at this address",
    "Each sample pull has its own build of this shop. Open one from its page in ReviewHub.",
)
_NO_PAGE = problem(HTTPStatus.NOT_FOUND, "Page not found", "The shop has no such page.")
_BAD_COOKIE = problem(
    HTTPStatus.BAD_REQUEST,
    "We can’t read your cart",
    "The cookie that holds it is damaged. Press “Start over” for a new one.",
)
_BAD_FORM = problem(
    HTTPStatus.BAD_REQUEST, "We can’t read that form", "It is too large, or was sent wrongly."
)


def application(
    environ: WSGIEnvironment, start_response: StartResponse, probe_tag: str = ""
) -> list[bytes]:
    # A link that lost its last slash is outside the cookie's path, so it is sent on.
    path = environ.get("PATH_INFO", "")
    build = find_build(f"{path}/")
    if build and f"{path}/" == build.path:
        start_response("302 Found", [("Location", build.path), ("Content-Length", "0")])
        return []

    reply, visit = _answer(environ, build) if build else (_NO_BUILD, ShopVisit())
    headers = [("Content-Type", "text/html; charset=utf-8"), ("Cache-Control", "no-store")]
    if isinstance(reply, Page):
        status, body = reply.status, render(reply, build, visit, probe_tag)
    else:
        assert build
        status, body = HTTPStatus.SEE_OTHER, b""
        headers.append(("Location", build.path + reply.page))
        headers.append(("Set-Cookie", visit_cookie(reply.visit, build)))
    headers.append(("Content-Length", str(len(body))))
    start_response(f"{status.value} {status.phrase}", headers)
    return [] if environ["REQUEST_METHOD"] == "HEAD" else [body]


def _answer(environ: WSGIEnvironment, build: Build) -> tuple[Page | Redirect, ShopVisit]:
    method = "GET" if environ["REQUEST_METHOD"] == "HEAD" else environ["REQUEST_METHOD"]
    route = (method, environ["PATH_INFO"].removeprefix(build.path))
    # Starting over comes before the cookie is read, as it is the way out of a damaged one.
    if route == ("POST", "start-over"):
        return Redirect("", first_visit(build.feature)), ShopVisit()
    try:
        visit = read_visit(environ.get("HTTP_COOKIE", ""), build.feature)
    except ValueError:
        return _BAD_COOKIE, ShopVisit()
    if route not in ROUTES:
        return _NO_PAGE, visit
    try:
        encoded = _read_body(environ) if method == "POST" else environ.get("QUERY_STRING", "")
    except ValueError:
        return _BAD_FORM, visit
    fields = dict(parse_qsl(encoded, keep_blank_values=True))
    return ROUTES[route](ShopRequest(build, visit, fields)), visit


def _read_body(environ: WSGIEnvironment) -> str:
    length = int(environ.get("CONTENT_LENGTH") or 0)
    if not 0 <= length <= MAX_FORM_BYTES:
        raise ValueError(f"A form cannot have {length} bytes")
    body: bytes = environ["wsgi.input"].read(length)
    return body.decode()
