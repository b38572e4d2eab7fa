from reviewhub.escapes.actions import escapes
from reviewhub.escapes.domain.escapes import EscapeSource
from reviewhub.escapes.queries.escapes import today
from tests.access.scene import PULL_TITLE
from tests.access.table import CI_TOKENS, LEADS, PEOPLE, TOKENS, Route

ESCAPE = "/escapes/{escape_id}"
DETAILS = {"title": "Keys leak to the log", "found_on": "{today}", "severity": "bug"}
NEW = DETAILS | {"pull": "{escaped_pull}"}

ROUTES = [
    Route("GET /escapes/", PEOPLE),
    Route("GET /escapes/", PEOPLE, {"state": "suggested"}),
    Route("GET /escapes/new/", PEOPLE),
    Route("POST /escapes/new/", PEOPLE, DETAILS | {"pull": "{open_escaped_pull}"}),
    Route(f"GET {ESCAPE}/", PEOPLE, inside=True),
    Route(f"GET {ESCAPE}/edit/", LEADS, inside=True),
    Route(f"POST {ESCAPE}/edit/", LEADS, DETAILS, inside=True),
    Route(f"POST {ESCAPE}/confirm/", LEADS, inside=True),
    Route(f"POST {ESCAPE}/dismiss/", LEADS, inside=True),
    Route("GET /api/v1/escapes", TOKENS, {"state": "suggested"}),
    Route("POST /api/v1/escapes", CI_TOKENS, NEW, inside=True),
]


def arrange(scene):
    hub = scene.hub
    open_forge = hub.forge.add_repository("open-with-a-merge")
    hub.connect(open_forge)
    number, open_number = hub.forge.open_pull(PULL_TITLE), open_forge.open_pull()
    hub.forge.merge(number)
    open_forge.merge(open_number)
    hub.sync()
    escape, _ = escapes.record(
        pull=hub.pull(number),
        title="Keys outlive their owner",
        found_on=today(),
        source=EscapeSource.BROWSER,
        actor=scene.finder.user,
    )
    scene.values |= {
        "escape_id": escape.pk,
        "escaped_pull": hub.pull(number).page_url,
        "open_escaped_pull": f"{open_forge.path}#{open_number}",
        "today": today().isoformat(),
    }
