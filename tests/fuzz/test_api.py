"""No request that schemathesis derives from the OpenAPI document gets a 500."""

from collections import Counter

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from django.test import Client
from hypothesis import given, note, reject
from hypothesis import strategies as st
from requests.exceptions import InvalidJSONError
from schemathesis import GenerationMode

from reviewhub.accounts.actions.tokens import add_token
from reviewhub.config import rates
from reviewhub.models import Scope
from reviewhub.system.api.urls import api
from tests.fuzz import mutations, samples
from tests.fuzz.budget import budget
from tests.recipes.scripted_runner import SERVICE, give_recipe
from tests.replays.shop import BUGGY
from tests.replays.test_runs import DRAFT, PICTURE, ReplayingRunner
from tests.reviews.images import upload
from tests.stories.merges import merged_pull

pytestmark = [pytest.mark.slow, pytest.mark.postgres]


OPERATIONS = [
    (method.upper(), path)
    for path, methods in api.get_openapi_schema(path_prefix="/api/v1/")["paths"].items()
    for method in methods
]


@pytest.fixture
def schema(real):
    """A request must not close the test's connection. Last, since Django's client undoes this."""
    schema = schemathesis.openapi.from_dict(Client().get("/api/v1/openapi.json").json())
    schema.app = WSGIHandler()
    schema.config.generation.update(with_security_parameters=False)
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schema
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.fixture
def runner(hub):
    return ReplayingRunner(hub)


@pytest.fixture
def real(hub, reviewer, runner):
    """Values that exist, by field, since a random name never gets past the 404."""
    merged, number = merged_pull(hub), hub.ready_pull()
    hub.deploy(number, url=f"https://preview.test{BUGGY}")
    reviewer.visit(number)
    runner.beat()
    give_recipe(hub, **SERVICE)
    picture = upload()
    finding, path = reviewer.report(number, screenshots=picture, **DRAFT), hub.repository().path
    hub.forge.push(number)
    hub.sync()
    played, playing, *_ = runner.replays()
    runner.report(played, "still_wrong")
    reviewer.post(number, "start-recipe")
    runner.settle()
    job_id = runner.jobs[0]["id"]
    return {
        **runner.facts,
        "job_id": job_id,
        "jobs": [{"id": job_id, "state": "ready", "log": "Sample", "idle_seconds": 1}],
        "repository": path,
        "number": number,
        "sha": hub.forge.head(number),
        "finding_id": finding.pk,
        "screenshot_id": finding.screenshots.get().pk,
        "run_id": playing["id"],
        "played_run_id": played["id"],
        "outcome": {"result": "now_right", "step": 5, "picture": PICTURE},
        "pull": f"{path}#{merged.number}",
        "path": ["src/auth"],
        "url": "http://127.0.0.1:9/",
        "link": "http://127.0.0.1:9/",
        "links": [{"label": "Sample log", "url": "http://127.0.0.1:9/"}],
        "found_on": None,
        **dict.fromkeys(("name", "title", "summary", "text", "shard"), "Sample"),
        **dict.fromkeys(("team", "reviewer", "since", "until"), ""),
        "tier": "medium",
        "checker": "self",
        "mutation": "weak",
        "everyone": "1",
        "weeks": "2",
        "group": "tier",
        "page": 1,
    }


@pytest.fixture
def tokens(hub, runner):
    """One of each scope for the whole site, and one of each for a single repository."""
    # A metrics token can be given no repository, and calls no operation of the API.
    scopes = [scope for scope in Scope if scope not in (Scope.METRICS, Scope.RUNNER)]
    return [
        [add_token(name="Sample", scope=scope, repository=repository) for scope in scopes]
        + [runner.secret]
        for repository in (None, hub.repository())
    ]


def test_no_operation_answers_500(schema, real, tokens, subtests):
    for method, path in OPERATIONS:
        with subtests.test(f"{method} {path}"):
            # Only a run that has been played has a picture.
            own = {"run_id": real["played_run_id"]} if path.endswith("/picture") else {}
            statuses = _fuzz(schema[path][method], real | own, tokens)
            assert min(statuses) < 300, f"Nothing got past the guards: {statuses}"


def _fuzz(operation, real, tokens):
    statuses = Counter()
    cases = st.one_of(*(operation.as_strategy(generation_mode=mode) for mode in GenerationMode))

    @budget(10)
    @given(cases, st.data())
    def send(case, data):
        for rate in rates.ALL:
            rate.forget()
        _mix_in(case, real, data)
        note(f"{case.path_parameters=} {case.query=} {case.body=}")
        for token in data.draw(st.sampled_from(tokens)):
            headers = {"Authorization": f"Bearer {token}", "Accept-Encoding": "identity"}
            with transaction.atomic():
                try:
                    reply = case.call(headers=headers)
                except InvalidJSONError:
                    # The client will not send an infinite number.
                    reject()
                transaction.set_rollback(True)
            statuses[reply.status_code] += 1
            assert reply.status_code < 500
            assert reply.status_code < 400 or reply.json()["detail"]

    send()
    print(operation.label, statuses)
    return statuses


def _mix_in(case, real, data):
    for part in (case.path_parameters, case.query, case.body):
        if not isinstance(part, dict) or not part:
            continue
        kept = data.draw(st.sets(st.sampled_from(sorted(part, key=str)), max_size=1))
        part.update({name: real[name] for name in part if name in real and name not in kept})
        if "file" in part and "file" not in kept:
            part["file"] = [data.draw(st.just(samples.JUNIT.encode()) | samples.reports)]
        elif part is not case.path_parameters and data.draw(st.booleans()):
            name = data.draw(st.sampled_from(sorted(part, key=str)))
            is_json = part is case.body and case.media_type == "application/json"
            damage = mutations.damaged_documents([part[name]]) if is_json else mutations.texts
            part[name] = data.draw(damage)
