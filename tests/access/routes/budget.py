from tests.access.table import ADMINS, LEADS, Route

PLAN = {"share_percent": "50", "sample_percent": "10"}

ROUTES = [
    Route("GET /reports/budget/", LEADS),
    Route("POST /reports/budget/", LEADS, {"hours": "4"}),
    # It names the pulls of every repository.
    Route("GET /reports/budget/preview/", LEADS, PLAN, inside=True),
    Route("POST /reports/budget/hand-over/", LEADS),
    Route("POST /reports/budget/apply/", ADMINS, {**PLAN, "hours": "4", "based_on": "1"}),
]
