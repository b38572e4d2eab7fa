"""A runner that builds nothing, and says over the API whatever the test tells it to."""

from django.test import Client

from reviewhub.accounts.actions.tokens import add_token
from reviewhub.models import Scope
from reviewhub.recipes.actions import scheduling
from reviewhub.recipes.actions.recipes import save_recipe
from reviewhub.recipes.domain.recipe import Recipe

SERVICE = {"kind": "service", "image": "localhost/sample", "command": "serve"}


def give_recipe(hub, **fields):
    version = save_recipe(repository=hub.repository(), recipe=Recipe(**fields), actor=None)
    hub.work()
    return version


def tick(hub):
    scheduling.enqueue_if_due()
    hub.work()


class ScriptedRunner:
    def __init__(self, hub, name="first", capacity=2, repository=None, address=None):
        self.hub = hub
        self.secret = add_token(name=name, scope=Scope.RUNNER, repository=repository)
        self.client = Client(headers={"Authorization": f"Bearer {self.secret}"})
        self.facts = {
            "runner_id": f"runner00{name}",
            "name": name,
            "address": address or "http://*.localhost:9",
            "capacity": capacity,
            "engine": "Podman 5",
        }
        self.jobs, self._reports = [], {}

    def beat(self):
        body = self.facts | {"jobs": list(self._reports.values())}
        reply = self.client.post("/api/v1/runner/heartbeat", body, "application/json")
        self.jobs = reply.json().get("jobs", [])
        for report in self._reports.values():
            report.pop("log", None)
        return reply

    def settle(self):
        """The commits that it should have, once the server's own work is done."""
        self.beat()
        tick(self.hub)
        self.beat()
        return [job["sha"] for job in self.jobs]

    def finish(self, state="ready", **report):
        self.settle()
        self._reports = {
            job["id"]: {"id": job["id"], "state": state, **report} for job in self.jobs
        }
        self.settle()

    def source(self, job):
        asking = {"runner_id": self.facts["runner_id"]}
        return self.client.get(f"/api/v1/runner/jobs/{job['id']}/source", asking)
