"""A runner that speaks the API and starts nothing. Every replay comes out still wrong."""

from contextlib import suppress

from benchmarks.drill.pace import Stopped

EVERY_SECONDS = 2
_ID = {"runner_id": "drillrunner"}
# With no room for environments, so that the server serves them all.
_HEARTBEAT = {"name": "Stand-in", "address": "http://*.localhost:9", "capacity": 0, "engine": ""}


class StandInRunner:
    def __init__(self, repository):
        self._people, self._ledger = repository.people, repository.ledger

    def run(self, stopping):
        with suppress(Stopped):
            while not stopping.is_set():
                if self._post("heartbeat", _HEARTBEAT).json()["has_replays"]:
                    for given in self._post("replays", {"capacity": 5}).json()["replays"]:
                        self._play(given)
                stopping.wait(EVERY_SECONDS)

    def _play(self, given):
        route = f"/api/v1/runner/replays/{given['id']}"
        outcome = {"result": "still_wrong", "step": len(given["replay"]["steps"]) + 1}
        reply = self._people.ask("runner", "GET", f"{route}/source", params=_ID)
        if reply.is_success:
            body = _ID | {"outcome": outcome}
            reply = self._people.ask("runner", "POST", f"{route}/result", json=body)
        # A push or a fix takes a replay back.
        assert reply.status_code in (204, 404), (route, reply)
        self._ledger.count("Replays", "played" if reply.is_success else "taken back")

    def _post(self, route, body):
        reply = self._people.ask("runner", "POST", f"/api/v1/runner/{route}", json=_ID | body)
        return reply.raise_for_status()
