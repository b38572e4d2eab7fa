from reviewhub.models import ApiToken
from tests.access.table import ADMINS, Route

REPOSITORY = "/settings/repositories/{repository_id}"
PERSON = "/settings/people/{user_id}"
FORGE = {"kind": "gitea", "web_url": "{web_url}", "path": "{repository}", "token": "{forge_token}"}
PASSWORD = {"password": "a-new-sample"}

ROUTES = [
    Route("GET /settings/", ADMINS),
    Route("POST /settings/", ADMINS, FORGE),
    Route(f"GET {REPOSITORY}/", ADMINS),
    Route(f"GET {REPOSITORY}/reconnect/", ADMINS),
    Route(f"POST {REPOSITORY}/gate/", ADMINS, {"mode": "observe"}),
    Route(f"POST {REPOSITORY}/access/", ADMINS, {"is_restricted": "on"}),
    Route(f"POST {REPOSITORY}/forge/", ADMINS, {"do": "secret"}),
    Route(f"POST {REPOSITORY}/remove/", ADMINS),
    Route("GET /settings/people/", ADMINS),
    Route("POST /settings/people/", ADMINS, {"username": "new", "role": "admin"} | PASSWORD),
    Route(f"GET {PERSON}/", ADMINS),
    Route(f"POST {PERSON}/", ADMINS, {"role": "admin"}),
    Route(f"POST {PERSON}/password/", ADMINS, PASSWORD),
    Route(f"POST {PERSON}/reset-link/", ADMINS),
    Route(f"POST {PERSON}/logins/", ADMINS, {"login": "sample-other"}),
    Route(f"POST {PERSON}/logins/{{identity_id}}/unlink/", ADMINS),
    Route(f"POST {PERSON}/deactivate/", ADMINS),
    Route(f"POST {PERSON}/reactivate/", ADMINS),
    Route("GET /settings/teams/", ADMINS),
    Route("POST /settings/teams/", ADMINS, {"name": "New"}),
    Route("GET /settings/teams/{team_id}/", ADMINS),
    Route("POST /settings/teams/{team_id}/", ADMINS, {"name": "Renamed"}),
    Route("POST /settings/teams/{team_id}/delete/", ADMINS),
    Route("GET /settings/tokens/", ADMINS),
    Route("POST /settings/tokens/", ADMINS, {"name": "New", "scope": "ci"}),
    Route("POST /settings/tokens/{token_id}/revoke/", ADMINS),
    Route("POST /settings/tokens/{token_id}/confirm/", ADMINS, {"reach": "all"}),
    Route("POST /settings/health/access/", ADMINS, {"is_restricted": "on"}),
    Route("GET /settings/audit/", ADMINS),
]


def arrange(scene):
    scene.values |= {
        "web_url": scene.hub.forge.web_url,
        "forge_token": scene.hub.forge.token,
        "user_id": scene.finder.user.pk,
        "identity_id": scene.finder.user.identities.get().pk,
        "token_id": ApiToken.objects.filter(revoked_at=None).earliest("pk").pk,
    }
