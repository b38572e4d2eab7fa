"""Every route, called by every kind of caller. A new route needs a row in routes/."""

import re

import pytest
from django.urls import URLResolver, get_resolver

from tests.access.routes import areas
from tests.access.scene import Scene
from tests.access.table import INSIDERS, NON_MEMBERS, OUTSIDERS, Caller

pytestmark = [pytest.mark.slow, pytest.mark.ci]

ROUTES = [route for area in areas() for route in area.ROUTES]
PAGE_METHODS = {"GET", "POST"}
API_METHODS = PAGE_METHODS | {"PUT", "PATCH", "DELETE"}


def test_every_route_admits_exactly_those_whom_its_row_allows(hub):
    routed, listed = set(paths_in(get_resolver())), {route.path for route in ROUTES}
    assert not routed - listed, "These routes need a row in tests/access/routes/"
    assert not listed - routed, "These rows have no route"

    scene = Scene(hub)
    for area in areas():
        if hasattr(area, "arrange"):
            area.arrange(scene)
    scene.deactivate_an_admin()
    problems = list(unlisted_methods(scene))

    # Until it is restricted, a repository is open to every account.
    for route in (route for route in ROUTES if route.inside):
        for caller in NON_MEMBERS & route.allowed:
            reply = scene.call(caller, route.method, route.path, route.send)
            problems += [
                f"{route.request}, open, as {caller.name}: {each}" for each in shut(route, reply)
            ]

    scene.restrict()
    seen_inside = set()
    for route in ROUTES:
        allowed = route.allowed - OUTSIDERS if route.inside else route.allowed
        for caller in Caller:
            reply = scene.call(caller, route.method, route.path, route.send)
            found = list(shut(route, reply) if caller in allowed else let_in(route, reply))
            if caller in INSIDERS:
                seen_inside.update(secret for secret in scene.secrets if secret in reply.text)
            else:
                found += leaks(scene, route, reply)
            problems += [f"{route.request} {route.send} as {caller.name}: {each}" for each in found]

    assert not problems, "\n".join(problems)
    assert seen_inside == set(scene.secrets), "No page shows these, so no leak could be found"


def paths_in(resolver, prefix="/"):
    for entry in resolver.url_patterns:
        path = prefix + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", str(entry.pattern))
        yield from paths_in(entry, path) if isinstance(entry, URLResolver) else [path]


def unlisted_methods(scene):
    """A view does not say which methods it takes, so each is tried by the caller it trusts most."""
    for path in sorted({route.path for route in ROUTES}):
        rows = [route for route in ROUTES if route.path == path]
        if any(route.any_method for route in rows):
            continue
        is_api = path.startswith("/api/")
        caller, methods = (Caller.CI_TOKEN, API_METHODS) if is_api else (Caller.ADMIN, PAGE_METHODS)
        for method in sorted(methods - {route.method for route in rows}):
            if (status := scene.call(caller, method, path).status) != 405:
                yield f"{method} {path} has no row, yet answers {status} and not 405"


def shut(route, reply):
    if route.answers:
        if reply.status != route.answers:
            yield f"should answer {route.answers}, not {reply.status}"
    elif reply.status >= 400 or reply.is_refusal:
        yield f"should be allowed, but got {reply.status}"


def let_in(route, reply):
    if not reply.is_refusal or reply.status == route.answers:
        yield f"should be refused, but got {reply.status}"
    if reply.tables_written:
        yield f"should change nothing, but wrote to {sorted(reply.tables_written)}"


def leaks(scene, route, reply):
    """Repeating a name that the caller sent gives nothing away."""
    sent = scene.filled(route.send).values()
    return [f"shows {each!r}" for each in scene.secrets if each in reply.text and each not in sent]
