from reviewhub.accounts.actions import invitations
from reviewhub.models import Invitation, Role
from tests.access.table import ADMINS, EVERYONE, Caller, Route

JOINING = {"username": "new", "password": "a-new-sample", "others_review": "yes"}

ROUTES = [
    # Without a live key, both links are gone for everyone.
    Route("GET /setup/admin/", EVERYONE, answers=410),
    Route("POST /setup/admin/", EVERYONE, JOINING, answers=410),
    Route("GET /join/", EVERYONE, answers=410),
    Route("POST /join/", EVERYONE, JOINING, answers=410),
    Route("GET /setup/", ADMINS),
    Route("GET /setup/repository/", ADMINS),
    Route(
        "POST /setup/repository/",
        ADMINS,
        {"address": "http://127.0.0.1:9/sample/other", "kind": "gitea"},
    ),
    Route("GET /setup/reviewers/", ADMINS),
    Route("POST /setup/reviewers/", ADMINS, {"role": "admin"}),
    Route("POST /setup/reviewers/login/", ADMINS, {"login": "sample-other"}),
    Route("POST /setup/reviewers/policy/", ADMINS, {"others_review": "no"}),
    Route("GET /setup/previews/", ADMINS),
    Route("GET /setup/gate/", ADMINS),
    Route("POST /setup/gate/", ADMINS, {"do": "check", "repository": "{repository_id}"}),
    Route("GET /setup/gate/pulls/", ADMINS),
    Route("POST /settings/invitations/", ADMINS, {"role": "admin"}),
    Route("POST /settings/invitations/{invitation_id}/revoke/", ADMINS),
]


def arrange(scene):
    invitations.invite(role=Role.REVIEWER, forge_login="", actor=scene.people[Caller.ADMIN].user)
    scene.values["invitation_id"] = Invitation.objects.get().pk
