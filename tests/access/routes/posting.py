from reviewhub.models import PostingApp
from tests.access.table import ADMINS, PEOPLE, Route

ROUTES = [
    Route("GET /accounts/posting/", PEOPLE),
    Route("POST /accounts/posting/{host}/allow/", PEOPLE),
    Route("GET /accounts/posting/{host}/callback/", PEOPLE),
    Route("POST /accounts/posting/{host}/revoke/", PEOPLE),
    Route("GET /settings/posting/", ADMINS),
    Route("POST /settings/posting/{host}/", ADMINS, {"client_id": "sample"}),
    Route("POST /settings/posting/{host}/remove/", ADMINS),
    Route(
        "POST /pulls/{pull_id}/send-message/",
        PEOPLE,
        {"revision": "{revision_id}"},
        inside=True,
        answers=422,
    ),
]


def arrange(scene):
    forge = scene.repository.connection
    app = PostingApp(host=forge.host, kind="gitea", url=forge.web_url, client_id="sample")
    app.secret = "sample-client-secret"
    app.save()
    scene.values["host"] = forge.host
