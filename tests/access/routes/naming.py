from tests.access.table import LEADS, PEOPLE, Route

ROUTES = [
    # The scene's reviewers are not named for its pull.
    Route("GET /pulls/{pull_id}/pass-on/", LEADS, inside=True),
    Route("POST /pulls/{pull_id}/pass-on/", LEADS, inside=True),
    Route("GET /you/availability/", PEOPLE),
    Route("POST /you/availability/", PEOPLE, {"participation": "never"}),
]
