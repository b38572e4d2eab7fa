from reviewhub.models import Finding
from tests.access.table import PEOPLE, TOKENS, Route

FINDING = "/findings/{finding_id}"

ROUTES = [
    Route(f"GET {FINDING}/test/", PEOPLE, {"language": "typescript"}, inside=True),
    # Only its finder may, who is none of the callers.
    Route(f"POST {FINDING}/expectation/", frozenset(), {"should_show": "$29"}, inside=True),
    # The scene's finding is still open.
    Route(f"POST {FINDING}/contract/", PEOPLE, {"language": "python"}, inside=True, answers=422),
    Route(f"GET /api/v1{FINDING}/replay", TOKENS, inside=True),
]


def arrange(scene):
    Finding.objects.filter(pk=scene.values["finding_id"]).update(
        page="/cart",
        element={"locator": [{"by": "id", "value": "total"}], "text": "$9"},
        expectation={"should": "show", "text": "$19"},
    )
