from reviewhub.models import RecipeVersion
from tests.access.table import ADMINS, Route

PAGE = "/settings/repositories/{repository_id}/recipe/"

ROUTES = [
    Route(f"GET {PAGE}", ADMINS),
    Route(f"POST {PAGE}", ADMINS, {"kind": "static", "folder": "site", "based_on": "900"}),
    Route(f"POST {PAGE}switch/", ADMINS, {"to": "on"}),
    Route(f"POST {PAGE}secrets/", ADMINS, {"name": "SAMPLE_KEY", "value": "sample"}),
    Route(f"POST {PAGE}secrets/remove/", ADMINS, {"name": "SAMPLE_KEY"}),
    Route(f"GET {PAGE}versions/{{recipe_version}}/", ADMINS),
    Route(f"POST {PAGE}versions/{{recipe_version}}/", ADMINS),
    Route(f"GET {PAGE}proposals/", ADMINS),
    Route(f"POST {PAGE}proposals/", ADMINS),
    Route(f"POST {PAGE}proposals/use/", ADMINS, {"recipe": '{{"kind": "static"}}'}),
    Route(f"GET {PAGE}trial/", ADMINS),
    Route(f"POST {PAGE}trial/", ADMINS),
    Route(f"POST {PAGE}trial/open/", ADMINS),
]


def arrange(scene):
    scene.values["recipe_version"] = 900
    RecipeVersion.objects.create(
        repository_id=scene.values["repository_id"],
        number=900,
        document={"kind": "static"},
        is_on=False,
    )
