from allauth.mfa.models import Authenticator

from reviewhub.accounts.web.second_factor import EncryptedSecrets
from tests.access.table import ADMINS, EVERYONE, PEOPLE, Route
from tests.stories.hub import PASSWORD

PAGE = "/accounts/2fa"
CODE = {"code": "000000"}

ROUTES = [
    Route("GET /accounts/reauthenticate/", PEOPLE),
    Route("POST /accounts/reauthenticate/", PEOPLE, {"password": PASSWORD}),
    Route(f"GET {PAGE}/", PEOPLE),
    # With no password given first, it only leads on to the sign-in page.
    Route(f"GET {PAGE}/authenticate/", EVERYONE),
    Route(f"POST {PAGE}/authenticate/", EVERYONE, CODE),
    *(
        Route(f"{method} {PAGE}/{page}/", PEOPLE, CODE, any_method=True)
        for method, page in (
            ("POST", "reauthenticate"),
            ("POST", "totp/activate"),
            ("POST", "totp/deactivate"),
            ("GET", "recovery-codes"),
            ("POST", "recovery-codes/generate"),
            ("GET", "recovery-codes/download"),
        )
    ),
    Route("POST /settings/people/{user_id}/reset-second-factor/", ADMINS),
]


def arrange(scene):
    secret = EncryptedSecrets().encrypt("SAMPLE" * 4)
    for person in scene.people.values():
        for kind, data in (
            ("totp", {"secret": secret}),
            ("recovery_codes", {"seed": secret, "used_mask": 0}),
        ):
            Authenticator.objects.create(user=person.user, type=kind, data=data)
