from tests.access.table import ADMINS, Route

ROUTES = [
    Route("GET /settings/policy/tiers/", ADMINS),
    Route("POST /settings/policy/tiers/", ADMINS, answers=422),
    Route("GET /settings/policy/checklist/", ADMINS),
    Route("POST /settings/policy/checklist/", ADMINS, answers=422),
    Route("GET /settings/policy/agents/", ADMINS),
    Route("GET /settings/policy/agents/edit/", ADMINS),
    Route("POST /settings/policy/agents/edit/", ADMINS, send={"name": "ours", "labels": "ours"}),
    Route("GET /settings/policy/agents/people/", ADMINS),
    Route("POST /settings/policy/agents/people/", ADMINS, send={"logins": "a", "agent": "other"}),
    Route("GET /settings/policy/overrides/", ADMINS),
    Route("GET /settings/policy/overrides/remove/", ADMINS),
    Route("POST /settings/policy/overrides/remove/", ADMINS),
]
