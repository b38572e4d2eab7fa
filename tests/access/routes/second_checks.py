from reviewhub.config import clock
from reviewhub.models import HumanCheck, SecondCheck
from tests.access.table import LEADS, PEOPLE, Route

PAGE = "/pulls/{pull_id}/second-check"
# Only the person who was asked may, who is none of the callers.
NOBODY = frozenset()

ROUTES = [
    Route("GET /reports/second-checks/", PEOPLE),
    Route("POST /reports/second-checks/", LEADS, {"percent": "10"}),
    Route("POST /reports/second-checks/noted/", PEOPLE),
    Route(f"GET {PAGE}/", PEOPLE, inside=True),
    Route(f"POST {PAGE}/start/", NOBODY, inside=True),
    Route(f"POST {PAGE}/open/", NOBODY, inside=True),
    Route(f"POST {PAGE}/findings/", NOBODY, {"title": "Odd", "severity": "bug"}, inside=True),
    Route(f"POST {PAGE}/submit/", NOBODY, {"account": "Ran it"}, inside=True),
    Route(f"POST {PAGE}/decline/", NOBODY, inside=True),
    Route(f"POST {PAGE}/compare/", LEADS, {"finding": "{second_finding_id}"}, inside=True),
]


def arrange(scene):
    sign_off = HumanCheck.objects.filter(pull=scene.values["pull_id"]).earliest("pk")
    check = SecondCheck.objects.create(
        pull=sign_off.pull,
        revision=sign_off.revision,
        sign_off=sign_off,
        state="done",
        done_at=clock.now(),
    )
    scene.values["second_finding_id"] = check.findings.create(title="Odd", severity="bug").pk
