"""The demo's shop on loopback, its discount bug as the probe records it, and the player."""

import json
import subprocess
import sys
from contextlib import contextmanager
from io import BytesIO

from reviewhub.demo.shop.app import application
from reviewhub.demo.shop.builds import build_path
from reviewhub.demo.shop.features import ShopFeature
from reviewhub.replays import player
from reviewhub.replays.domain.building import build
from reviewhub.reviews.domain.expectations import Expectation, ExpectationKind
from reviewhub.reviews.domain.recordings import Recording
from tests.forges.loopback import LoopbackServer, Response

BUGGY = build_path(ShopFeature.BULK_DISCOUNT, sha="a" * 40, is_fixed=False)
FIXED = build_path(ShopFeature.BULK_DISCOUNT, sha="b" * 40, is_fixed=True)
QUANTITY = [{"by": "role", "value": "spinbutton", "name": "Quantity"}]
UPDATE = [{"by": "role", "value": "button", "name": "Update"}]
DISCOUNT = {
    "steps": [
        {"action": "open", "value": BUGGY},
        {"action": "fill", "locator": QUANTITY, "value": "10"},
        {"action": "click", "locator": UPDATE},
        {"action": "arrive", "value": f"{BUGGY}cart"},
    ],
    "page": f"{BUGGY}cart",
    "window": {"width": 1280, "height": 720},
    "element": {"locator": [{"by": "id", "value": "total"}], "text": "$95.00"},
}
# Ten mugs at $10 and $5 for shipping: the ticket gives no discount until there are more than ten.
FULL_PRICE = "$105.00"


def replay(recording=DISCOUNT, text=FULL_PRICE, title="Ten mugs get the discount", **more):
    """With no text, the element should not be there."""
    should = ExpectationKind.BE_ABSENT if text is None else ExpectationKind.SHOW
    return build(
        finding_id=7,
        title=title,
        recording=Recording.model_validate(recording),
        expectation=Expectation(should=should, text=text or ""),
        visited=[f"http://preview.test{BUGGY}"],
        **more,
    )


@contextmanager
def served(answer):
    server = LoopbackServer(answer)
    try:
        yield server
    finally:
        server.stop()


def served_shop(probe_tag=""):
    def answer(request):
        started = []
        environ = {
            "PATH_INFO": request.path,
            "REQUEST_METHOD": request.method,
            "HTTP_COOKIE": request.headers.get("Cookie", ""),
            "CONTENT_LENGTH": len(request.body),
            "wsgi.input": BytesIO(request.body),
        }
        body = b"".join(application(environ, lambda *head: started.extend(head), probe_tag))
        headers = {name: value for name, value in started[1] if name != "Content-Length"}
        return Response(int(started[0][:3]), body, headers)

    return served(answer)


def play(played, address, chromium, **arguments):
    """As a container does: the one file, as a script."""
    given = {"replay": played.model_dump(mode="json"), "address": address, "executable": chromium}
    done = subprocess.run(
        [sys.executable, "-I", player.__file__],
        input=json.dumps(given | {"step_seconds": 5} | arguments),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
