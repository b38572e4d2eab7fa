from tests.access.table import LEADS, PEOPLE, Caller, Route

RUNNERS = frozenset({Caller.RUNNER_TOKEN})
HEARTBEAT = {
    "runner_id": "sample01",
    "name": "Sample",
    "address": "http://*.localhost:9",
    "capacity": 1,
    "engine": "podman",
}
REVISION = {"revision": "{revision_id}"}

ROUTES = [
    Route("POST /api/v1/runner/heartbeat", RUNNERS, HEARTBEAT),
    # No job is given to it.
    Route(
        "GET /api/v1/runner/jobs/{job_id}/source", RUNNERS, {"runner_id": "sample01"}, answers=404
    ),
    # The scene's pull has no environment from a recipe.
    Route("POST /pulls/{pull_id}/start-recipe/", PEOPLE, REVISION, inside=True, answers=422),
    Route("POST /pulls/{pull_id}/before/", PEOPLE, REVISION, inside=True, answers=422),
    Route("GET /pulls/{pull_id}/before/open/", PEOPLE, inside=True),
    Route("POST /pulls/{pull_id}/approve-fork/", LEADS, REVISION, inside=True),
]


def arrange(scene):
    scene.values["job_id"] = 1
