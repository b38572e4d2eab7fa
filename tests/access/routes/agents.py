from tests.access.table import TOKENS, Caller, Route

AGENT_TOKENS = frozenset({Caller.AGENT_TOKEN})
NAMED = {"repository": "{repository}"}
SELF_TEST = NAMED | {"sha": "a" * 40, "result": "passed", "summary": "Ran the suite"}

ROUTES = [
    Route("GET /api/v1/pull", TOKENS, NAMED | {"number": "{number}"}, inside=True),
    Route("GET /api/v1/decision", TOKENS, NAMED | {"sha": "a" * 40}, inside=True),
    Route("GET /api/v1/screenshots/{screenshot_id}", TOKENS, inside=True),
    Route("GET /api/v1/catches", TOKENS, NAMED | {"path": "."}, inside=True),
    Route("PUT /api/v1/self-tests", AGENT_TOKENS, SELF_TEST, inside=True),
    Route(
        "POST /api/v1/findings/{finding_id}/replies", AGENT_TOKENS, {"sha": "a" * 40}, inside=True
    ),
]
