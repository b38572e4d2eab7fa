from tests.access.table import PEOPLE, Route

ROUTES = [
    Route("POST /pulls/{pull_id}/take/", PEOPLE, inside=True),
    Route("POST /pulls/{pull_id}/release/", PEOPLE, inside=True),
    Route("POST /pulls/{pull_id}/start/", PEOPLE, inside=True),
    Route("GET /pulls/{pull_id}/companion/", PEOPLE, inside=True),
]
