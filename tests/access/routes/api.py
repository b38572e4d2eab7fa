from tests.access.table import CI_TOKENS, EVERYONE, REPORT_TOKENS, TOKENS, Caller, Route

NAMED = {"repository": "{repository}"}
ENVIRONMENT = NAMED | {"number": "{number}", "name": "second", "url": "http://127.0.0.1:9/"}
ANY_TOKEN = TOKENS | {Caller.METRICS_TOKEN, Caller.RUNNER_TOKEN}

ROUTES = [
    Route("GET /api/v1/docs", EVERYONE, any_method=True),
    Route("GET /api/v1/openapi.json", EVERYONE, any_method=True),
    Route("GET /api/v1/", ANY_TOKEN, answers=404, any_method=True),
    Route("GET /api/v1/{rest}", ANY_TOKEN, answers=404, any_method=True),
    Route("GET /api/v1/pulls", TOKENS, {"state": "all"}),
    Route("GET /api/v1/pulls", TOKENS, NAMED, inside=True),
    Route("GET /api/v1/findings", TOKENS),
    Route("GET /api/v1/findings", TOKENS, NAMED, inside=True),
    Route("GET /api/v1/reports/summary", REPORT_TOKENS),
    Route("GET /api/v1/reports/summary", REPORT_TOKENS, NAMED, inside=True),
    Route("PUT /api/v1/environments", CI_TOKENS, ENVIRONMENT, inside=True),
]


def arrange(scene):
    scene.values["rest"] = "no-such-route"
