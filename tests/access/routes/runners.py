from tests.access.table import Caller, Route

RUNNERS = frozenset({Caller.RUNNER_TOKEN})
HEARTBEAT = {
    "runner_id": "sample01",
    "name": "Sample",
    "address": "http://*.localhost:9",
    "capacity": 1,
    "engine": "podman",
}

ROUTES = [
    Route("POST /api/v1/runner/heartbeat", RUNNERS, HEARTBEAT),
    # No job is given to it.
    Route("GET /api/v1/runner/jobs/{job_id}/source", RUNNERS, answers=404),
]


def arrange(scene):
    scene.values["job_id"] = 1
