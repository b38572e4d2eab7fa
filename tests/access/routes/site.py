from tests.access.table import EVERYONE, PEOPLE, THE_FORGE, Route
from tests.stories.hub import PASSWORD

CHANGE = {"oldpassword": PASSWORD, "password1": "a-new-sample", "password2": "a-new-sample"}

ROUTES = [
    Route("GET /healthz", EVERYONE),
    Route("GET /ping", PEOPLE),
    Route("POST /hooks/{connection_id}/", THE_FORGE),
    Route("GET /accounts/login/", EVERYONE),
    Route("POST /accounts/login/", EVERYONE, {"login": "finder", "password": PASSWORD}),
    # Signing out without a session only leads on to the sign-in page.
    Route("GET /accounts/logout/", EVERYONE),
    Route("POST /accounts/logout/", EVERYONE),
    # Without a live key, the link is gone for everyone.
    Route("GET /accounts/reset/", EVERYONE, answers=410),
    Route("POST /accounts/reset/", EVERYONE, {"password": "a-new-sample"}, answers=410),
    Route("GET /accounts/password/change/", PEOPLE),
    Route("POST /accounts/password/change/", PEOPLE, CHANGE),
]
