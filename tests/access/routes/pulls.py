from functools import partial

from tests.access.table import LEADS, PEOPLE, Route

Inside = partial(Route, inside=True)
SEEN = {"revision": "{revision_id}"}
PULL = "/pulls/{pull_id}"

ROUTES = [
    Inside(f"GET {PULL}/", PEOPLE),
    Inside(f"POST {PULL}/open/", PEOPLE, SEEN | {"environment": "{environment_id}"}),
    Inside(f"POST {PULL}/ran/", PEOPLE, SEEN | {"account": "Ran it; it printed the new limit."}),
    Inside(f"POST {PULL}/time/", PEOPLE, SEEN | {"focus": "1"}),
    Inside(f"POST {PULL}/answers/", PEOPLE, SEEN),
    Inside(f"POST {PULL}/confirm-earlier/", PEOPLE, SEEN, answers=422),
    Inside(f"POST {PULL}/sign-off/", PEOPLE, SEEN | {"without_visit": "yes"}),
    Inside(f"POST {PULL}/request-changes/", PEOPLE, SEEN),
    Inside(f"POST {PULL}/findings/", PEOPLE, SEEN | {"title": "The total is wrong"}),
    Inside(f"POST {PULL}/waive/", LEADS, SEEN | {"reason": "The release cannot wait"}),
    Inside(f"POST {PULL}/mark-agent/", PEOPLE, {"agent": "codex"}),
    Inside(f"POST {PULL}/clear-agent/", LEADS),
    Inside(f"POST {PULL}/requester/", LEADS, {"login": "sample-other"}),
    Inside("POST /findings/{finding_id}/", PEOPLE, {"state": "fixed", "reason": "A setting"}),
    Inside("POST /findings/{finding_id}/", LEADS, {"state": "accepted", "reason": "It is rare"}),
    Inside("POST /findings/{finding_id}/", LEADS, {"state": "dismissed", "reason": "Not a bug"}),
]


def arrange(scene):
    """Leaves only access to refuse: all is answered, and nothing on offer bars a local run."""
    scene.hub.deploy(scene.number, state="stopped")
    for person in scene.people.values():
        person.post(scene.number, "answers", **person.answers(scene.number))
