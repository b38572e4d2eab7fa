from tests.access.table import ADMINS, Route

POLICY = "/settings/policy"

ROUTES = [
    Route(f"GET {POLICY}/versions/", ADMINS),
    Route(f"GET {POLICY}/versions/{{version}}/", ADMINS),
    Route(f"GET {POLICY}/versions/{{version}}/return/", ADMINS),
    Route(f"POST {POLICY}/versions/{{version}}/return/", ADMINS),
    Route(f"GET {POLICY}/file/", ADMINS),
    Route(f"POST {POLICY}/file/", ADMINS, {"text": "stay_seconds = 30"}),
    Route(f"GET {POLICY}/export/", ADMINS),
]


def arrange(scene):
    scene.values["version"] = 1
