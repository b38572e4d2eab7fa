from reviewhub.models import Finding
from tests.access.routes.runners import RUNNERS
from tests.access.table import ADMINS, PEOPLE, TOKENS, Route
from tests.reviews.images import image_bytes

RUN = "/api/v1/runner/replays/{run_id}"
ROUTES = [
    # It has sent no heartbeat, and nothing is given to it.
    Route(
        "POST /api/v1/runner/replays",
        RUNNERS,
        {"runner_id": "nobody00", "capacity": 1},
        answers=422,
    ),
    Route(f"GET {RUN}/source", RUNNERS, {"runner_id": "nobody00"}, answers=404),
    Route(
        f"POST {RUN}/result",
        RUNNERS,
        {"runner_id": "nobody00", "outcome": {"result": "now_right"}},
        answers=404,
    ),
    Route("GET /api/v1/replay-runs/{run_id}/picture", TOKENS, inside=True),
    Route("GET /replay-runs/{run_id}/picture/", PEOPLE, inside=True),
    Route(
        "POST /settings/repositories/{repository_id}/previews/replays/", ADMINS, {"reach": "public"}
    ),
]


def arrange(scene):
    finding = Finding.objects.get(pk=scene.values["finding_id"])
    scene.values["run_id"] = finding.replay_runs.create(
        role="found",
        revision=finding.revision,
        result="still_wrong",
        picture=image_bytes(),
        media_type="image/png",
    ).pk
