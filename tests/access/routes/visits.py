from tests.access.table import ADMINS, EVERYONE, PEOPLE, Route

CONFIRM = {"revision": "{revision_id}", "environment": "{environment_id}"}

ROUTES = [
    Route("GET /probe.js", EVERYONE),
    Route("GET /probe/{file}.js", EVERYONE),
    # Only a visit's token or key opens these. No account or API token does.
    Route("POST /probe/key", EVERYONE, {"token": "unknown"}, answers=410),
    Route("POST /probe/report", EVERYONE, {"key": "unknown", "clicks": "1"}, answers=410),
    Route("POST /probe/draft", EVERYONE, {"key": "unknown", "recording": "{{}}"}, answers=410),
    Route("POST /pulls/{pull_id}/discard-draft/", PEOPLE, {"draft_id": "none"}, inside=True),
    # The scene's environment names its commit, so there is nothing to confirm.
    Route("POST /pulls/{pull_id}/confirm-build/", PEOPLE, CONFIRM, inside=True, answers=422),
    Route("POST /settings/repositories/{repository_id}/probe/", ADMINS, {"uses_probe": "on"}),
]


def arrange(scene):
    scene.values["file"] = "recorder"
