"""Every page in the route tables, under axe: light and wide, then dark and narrow."""

import os
from pathlib import Path
from urllib.parse import urlencode

import pytest

from tests.access.routes import areas
from tests.access.scene import Scene
from tests.access.table import Caller
from tests.browsing import signed_in

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "reviewhub-ci"
LOOKS = {"light": 1280, "dark": 375}
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter((each) => ["serious", "critical"].includes(each.impact))
    .map((each) => `${each.id}: ${each.nodes[0].html.slice(0, 160)}`)"""

OVERHANGING = """() => [...document.querySelectorAll("body *:not(.scroll *)")]
    .filter((each) => each.getBoundingClientRect().right > innerWidth)
    .slice(-3).map((each) => each.outerHTML.slice(0, 160))"""


@pytest.fixture
def axe():
    file = CACHE / "axe-4.14.1.js"
    if not file.exists():
        pytest.skip("needs axe-core: run scripts/fetch-from-npm")
    return file.read_text()


def faults_of(page, axe, address):
    faults = []
    page.goto(address)
    page.evaluate(axe)
    page.evaluate("document.querySelectorAll('main details').forEach((each) => each.open = true)")
    for scheme, width in LOOKS.items():
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        faults += [f"{address} ({scheme}): {fault}" for fault in page.evaluate(SERIOUS)]
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"{address} is wider than {width} px: {page.evaluate(OVERHANGING)}")
    return faults


def pages_for(scene, caller):
    """Those that answer this caller with a page of ours; the API's docs are Swagger's."""
    for route in (route for area in areas() for route in area.ROUTES):
        if route.method == "GET" and not route.path.startswith("/api/"):
            reply = scene.call(caller, "GET", route.path, route.send)
            if reply.status != 302 and "</html>" in reply.text:
                query = urlencode(scene.filled(route.send))
                yield f"{route.path.format_map(scene.values)}?{query}"


def test_no_page_has_a_serious_fault_or_a_script_error(live_server, hub, page, axe):
    scene = Scene(hub)
    hub.deploy(scene.number, name="gallery", sha="0" * 40)
    for area in areas():
        if hasattr(area, "arrange"):
            area.arrange(scene)
    signed_out = sorted(set(pages_for(scene, Caller.ANONYMOUS)))
    inside = sorted({*pages_for(scene, Caller.ADMIN), "/no-such-page/"})
    assert "/accounts/login/?" in signed_out
    assert f"/pulls/{scene.values['pull_id']}/?" in inside

    faults = [f for path in signed_out for f in faults_of(page, axe, live_server.url + path)]
    with signed_in(page, live_server, scene.people[Caller.ADMIN]):
        faults += [f for path in inside for f in faults_of(page, axe, live_server.url + path)]

    assert not faults, "\n".join(faults)
