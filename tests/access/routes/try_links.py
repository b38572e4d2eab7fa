from reviewhub.models import HumanCheck, Transcript
from tests.access.table import EVERYONE, PEOPLE, Route

ROUTES = [
    # The scene's recipe is switched off.
    Route(
        "POST /pulls/{pull_id}/try-link/",
        PEOPLE,
        {"revision": "{revision_id}"},
        inside=True,
        answers=422,
    ),
    Route("GET /visits/{visit_id}/transcript/", PEOPLE, inside=True),
    Route("GET /try/", PEOPLE),
    # Only a link's token or key opens these. No account or API token does.
    Route("POST /try/start", EVERYONE, {"token": "unknown"}, answers=410),
    Route("POST /try/source", EVERYONE, {"key": "unknown"}, answers=410),
    Route("POST /try/visit", EVERYONE, {"key": "unknown"}, answers=410),
    Route("POST /try/transcript", EVERYONE, {"key": "unknown"}, answers=410),
]


def arrange(scene):
    check = HumanCheck.objects.filter(pull=scene.values["pull_id"]).earliest("pk")
    visit = check.visits.create(grade="ran_recorded", counts=False)
    Transcript.objects.create(visit=visit, text="$ sample")
    scene.values["visit_id"] = visit.pk
