from tests.access.table import ADMINS, LEADS, PEOPLE, Route

_CHECK = {"do": "add", "pattern": "src/", "text": "Pay twice"}
_PAGE = {"do": "map", "pattern": "src/", "page": "/cart"}

ROUTES = [
    Route("GET /repositories/{repository_id}/checks/", PEOPLE, inside=True),
    Route("POST /repositories/{repository_id}/checks/", LEADS, send=_CHECK, inside=True),
    Route("POST /repositories/{repository_id}/checks/", ADMINS, send=_PAGE, inside=True),
]
