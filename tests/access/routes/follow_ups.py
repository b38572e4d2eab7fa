from tests.access.table import LEADS, PEOPLE, Route

FINDING = "/findings/{finding_id}"

# Its finder may too, who is none of the callers.
ROUTES = [
    Route("GET /findings/shipped/", PEOPLE),
    Route(f"GET {FINDING}/issue/", LEADS, inside=True),
    # The scene's finding is open, and its pull has not merged.
    Route(f"POST {FINDING}/issue/", LEADS, {"digest": "0"}, inside=True, answers=422),
    Route(f"POST {FINDING}/settle/", LEADS, {"decline": "1"}, inside=True),
]
