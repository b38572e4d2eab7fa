"""The fake's replies fit GitHub's own OpenAPI description."""

import json
import os
import re
import time
from pathlib import Path

import httpx
import jwt
import pytest
from jsonschema import Draft4Validator

from reviewhub.forges.adapters.github.app_manifest import manifest
from tests.forges.github.apps import APP_ROUTES
from tests.forges.github.fixtures import github_app  # noqa: F401
from tests.forges.github.layer import ROUTES

pytestmark = [pytest.mark.slow, pytest.mark.ci]


CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
DESCRIPTION = CACHE / "reviewhub-ci" / "github-openapi-24.0.0.json"
REPOSITORY = "/repos/{owner}/{repo}"
SERVED = {(route.method, REPOSITORY + route.template) for route in ROUTES}
SERVED |= {("GET", "/user"), ("GET", "/rate_limit")}


def allow_null(node):
    """OpenAPI 3.0 says `nullable` where JSON Schema has a type for it."""
    return {"anyOf": [{"type": "null"}, node]} if node.get("nullable") is True else node


class Referee:
    def __init__(self):
        self.description = json.loads(DESCRIPTION.read_bytes(), object_hook=allow_null)
        self.succeeded = set()
        self.statuses = set()

    def evaluate(self, response):
        response.read()
        method, status = response.request.method, response.status_code
        template = self._template(method, response.request.url.path)
        self.statuses.add(status)
        if response.is_success or status == 302:
            self.succeeded.add((method, template))
        if status == 302:
            assert "302" in self.description["paths"][template][method.lower()]["responses"]
        if status in (204, 302, 304):
            assert not response.content
            return
        schema = {**self._schema(method, template, status), **self.description}
        errors = Draft4Validator(schema).iter_errors(response.json())
        assert [f"{method} {template} {e.json_path}: {e.message[-200:]}" for e in errors] == []

    def _template(self, method, path):
        path = re.sub(r"^/repositories/\d+", "/repos/o/r", path.removeprefix("/api/v3"))
        (template,) = (
            template
            for served_method, template in SERVED | APP_ROUTES
            if served_method == method and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path)
        )
        return template

    def _schema(self, method, template, status):
        responses = self.description["paths"][template][method.lower()]["responses"]
        # Operations list only some of their errors; the rest have the common shapes.
        if status >= 300 and str(status) not in responses:
            name = "validation-error" if status == 422 else "basic-error"
            return {"$ref": f"#/components/schemas/{name}"}
        reply = responses[str(status)]
        if "$ref" in reply:
            reply = self.description["components"]["responses"][reply["$ref"].rpartition("/")[2]]
        return reply["content"]["application/json"]["schema"]


@pytest.fixture
def idle_referee():
    if not DESCRIPTION.exists():
        pytest.skip("GitHub's OpenAPI description is absent: run scripts/fetch-from-npm")
    return Referee()


@pytest.fixture
def referee(idle_referee, api, anonymous):
    referee = idle_referee
    for client in (api, anonymous):
        client.event_hooks["response"].append(referee.evaluate)
    return referee


def test_every_route_and_error_fits_the_description(github, api, anonymous, referee):
    read_pulls(github, api)
    report_on_a_commit(github, api)
    write_a_comment(github, api)
    set_up(github, api)
    be_refused(github, api, anonymous)

    assert SERVED - referee.succeeded == set()
    assert referee.statuses == {200, 201, 204, 301, 302, 304, 307, 401, 403, 404, 406, 422, 429}


def test_the_routes_of_an_app_fit_the_description(github_app, idle_referee):  # noqa: F811
    home = "https://reviewhub.example"
    sent = manifest(home_url=home, created_url=home, installed_url=home, webhook_url=home)
    code = github_app.register(json.loads(sent))
    hooks = {"response": [idle_referee.evaluate]}
    with httpx.Client(base_url=github_app.api_url, event_hooks=hooks, trust_env=False) as api:
        app = api.post(f"/app-manifests/{code}/conversions").json()
        now = int(time.time())
        for seconds, status in ((660, 401), (540, 200)):
            claims = {"iss": str(app["id"]), "iat": now - 60, "exp": now + seconds}
            api.headers["Authorization"] = f"Bearer {jwt.encode(claims, app['pem'], 'RS256')}"
            assert api.get("/app/installations").status_code == status
        read_all(api, "/app")
        minted = api.post(f"/app/installations/{github_app.installation.id}/access_tokens")
        api.headers["Authorization"] = f"Bearer {minted.json()['token']}"
        read_all(api, "/installation/repositories")
        assert api.get("/user").status_code == 403

    assert idle_referee.succeeded == APP_ROUTES


def read_all(api, *paths):
    for path in paths:
        assert api.get(path).status_code == 200, path


def read_pulls(github, api):
    ticket = github.open_issue("Discount")
    files = {"README.md": None, "READ.md": "# Shop\n", "logo.png": b"\0", "cart.py": "x\n"}
    number = github.open_agent_pull(files=files, labels=["ai"], draft=True)
    merged, closed = github.open_pull(), github.open_pull()
    github.merge(merged)
    github.close(closed)
    github.make_ghost(closed)
    root, sha = github.api_url, github.head(number)
    read_all(api, f"{root}/user", f"{root}/rate_limit", f"{root}/repos/{github.path}")
    read_all(api, f"{root}/repositories/{github.repository_id}", "/pulls?state=all")
    read_all(api, "/issues", f"/contents/cart.py?ref={sha}", f"/git/trees/{sha}")
    read_all(api, f"/issues/{ticket}", f"/compare/main...{sha}", f"/commits/{sha}/pulls")
    read_all(api, f"/commits/{github.test_merge(number)}", "/git/matching-refs/heads", "/commits")
    assert api.get(f"/tarball/{sha}").status_code == 302
    for each in (number, merged, closed):
        read_all(api, f"/issues/{each}", *(f"/pulls/{each}{p}" for p in ("", "/files", "/commits")))


def report_on_a_commit(github, api):
    sha = github.head(github.open_pull())
    read_all(api, f"/commits/{sha}/status")
    api.post(f"/statuses/{sha}", json={"state": "pending"})
    github.set_status(sha, "unit", "success", "Passed", "https://ci.example/1")
    github.set_check_run(sha, "lint", "in_progress", app=None)
    github.set_check_run(sha, "build", "completed", "success", summary="Built")
    deployment = github.deploy(sha, "Preview", "success", "https://preview.example")
    read_all(api, *(f"/commits/{sha}/{kind}" for kind in ("status", "statuses", "check-runs")))
    read_all(
        api, f"/actions/runs?head_sha={sha}", "/deployments", f"/deployments/{deployment}/statuses"
    )


def write_a_comment(github, api):
    number = github.open_pull()
    github.comment(number, "From a deleted account", author=None)
    url = api.post(f"/issues/{number}/comments", json={"body": "Waiting"}).json()["url"]
    api.patch(url, json={"body": "Done"})
    read_all(api, url, f"/issues/{number}/comments")
    api.delete(url)
    api.post("/issues", json={"title": "The total is wrong", "body": "At ten mugs"})
    assert api.post(f"/issues/{number}/comments", json={"body": ""}).status_code == 422


def set_up(github, api):
    hook = {"config": {"url": "https://reviewhub.example/hook", "secret": "secret"}}
    api.patch(api.post("/hooks", json=hook).json()["url"], json={"add_events": ["status"]})
    assert api.post("/hooks", json=hook).status_code == 422
    protection = "/branches/main/protection"
    read_all(api, "/hooks", "/branches/main", "/rules/branches/main")
    assert api.get(protection).status_code == 404
    rest = dict.fromkeys(("enforce_admins", "required_pull_request_reviews", "restrictions"))
    api.put(protection, json={"required_status_checks": {"strict": True, "contexts": []}, **rest})
    checks = f"{protection}/required_status_checks"
    api.patch(checks, json={"checks": [{"context": "unit", "app_id": 7}]})
    assert api.post(f"{checks}/contexts", json={"contexts": ["lint"]}).json() == ["unit", "lint"]
    github.add_ruleset()
    read_all(api, protection, checks, "/branches/main", "/rules/branches/main")


def be_refused(github, api, anonymous):
    number = github.open_pull(files={f"{n}.py": "x\n" for n in range(301)})
    statuses = f"/statuses/{github.head(number)}"
    api.get(f"/pulls/{number}", headers={"Accept": "application/vnd.github.diff"})
    api.get("/pulls", headers={"If-None-Match": api.get("/pulls").headers["ETag"]})
    api.get("/pulls/99")
    api.get("/pulls", headers={"Authorization": "Bearer wrong"})
    api.post(statuses, json={"state": "success", "description": "x" * 141})
    anonymous.post(statuses, json={"state": "success"})
    github.set_permissions(statuses="read")
    api.post(statuses, json={"state": "success"})
    github.rename("store")
    api.get("/branches/main")
    api.post(statuses, json={"state": "success"})
    github.limit_secondary(status=429, times=1)
    api.get("/pulls")
    github.limit_primary()
    api.get("/pulls")
