from reviewhub.models.findings import Screenshot
from tests.access.table import ADMINS, LEADS, PEOPLE, Route
from tests.reviews.images import image_bytes

ROUTES = [
    Route("GET /screenshots/{screenshot_id}/", PEOPLE, inside=True),
    Route("POST /screenshots/{screenshot_id}/remove/", LEADS, inside=True),
    Route(
        "POST /settings/repositories/{repository_id}/findings/",
        ADMINS,
        {"always_posts_findings": "on"},
    ),
]


def arrange(scene):
    scene.values["screenshot_id"] = Screenshot.objects.create(
        finding_id=scene.values["finding_id"],
        content=image_bytes(),
        media_type="image/png",
        width=40,
        height=20,
        digest="sample",
    ).pk
