"""Switching the features on through their pages, and changing the recipe while faults strike."""

from urllib.parse import parse_qsl, urlsplit

from benchmarks.drill.people import forwarded_to
from benchmarks.drill.plan import ADMIN, LEAD, REVIEWERS


class Admin:
    def __init__(self, drill, *, repository_id, host):
        self._drill, self._people, self._host = drill, drill.people, host
        self._recipe = f"/settings/repositories/{repository_id}/recipe/"

    def set_up(self):
        press = self._people.press
        press(ADMIN, self._recipe, kind="static", based_on=0)
        press(LEAD, "/reports/second-checks/", percent=100)
        # A second check would hide its pull from them, in the middle of their story.
        for name in (*REVIEWERS, LEAD):
            press(name, "/you/availability/", participation="never")
        credentials = {"client_id": "sample-client", "secret": "sample-secret"}
        press(ADMIN, f"/settings/posting/{self._host}/", **credentials)
        self._allow_posting(REVIEWERS[0])

    def play(self):
        pace, pause = self._drill.pace, self._drill.options.seconds / 3
        pace.await_turn(after=pause)
        self._people.press(ADMIN, f"{self._recipe}proposals/")
        pace.await_turn(after=pause)
        # A new version rebuilds every environment.
        changed = {"kind": "static", "note": "Sample note", "based_on": 1, "try": ""}
        self._people.press(ADMIN, self._recipe, **changed)

    def _allow_posting(self, name):
        page = self._people.press(name, f"/accounts/posting/{self._host}/allow/", status=200)
        asked = dict(parse_qsl(urlsplit(forwarded_to(page.text)).query))
        granted = {"code": "sample-code", "state": asked["state"]}
        self._people.ask(name, "GET", urlsplit(asked["redirect_uri"]).path, params=granted)
