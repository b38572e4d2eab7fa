import json

import pytest

from reviewhub.models import Environment

URL = "http://127.0.0.1:9/preview/"


@pytest.fixture
def put(caller, forge):
    client = caller()

    def put(raw=None, **fields):
        body = json.dumps({"repository": forge.path, "number": 1, "url": URL, **fields})
        return client.put("/api/v1/environments", body if raw is None else raw, "application/json")

    return put


def test_an_environment_announced_before_its_pull_is_on_offer_once_it_is_read(put, hub, forge):
    number = forge.open_agent_pull()
    sha = forge.head(number)

    reply = put(number=number, sha=sha)
    hub.sync()

    assert reply.json() == {"name": "preview", "url": URL, "state": "ready", "sha": sha}
    assert hub.pull(number).environment == "ready"


def test_the_same_name_replaces_and_another_adds(put):
    put()
    put(url=None, state="stopped")
    put(name="admin")
    assert set(Environment.objects.values_list("name", "state", "url")) == {
        ("preview", "stopped", URL),
        ("admin", "ready", URL),
    }


def test_bad_input_names_its_cause_and_stores_nothing(put):
    for fields, status, cause in [
        ({"url": "javascript:alert(1)"}, 422, "http"),
        ({"url": f"{URL}\0"}, 422, "http"),
        ({"url": f"{URL}\ud800"}, 422, "url"),
        ({"url": None}, 422, "needs a url"),
        ({"sha": "main"}, 422, "sha"),
        ({"commit": "a" * 40}, 422, "commit"),
        ({"state": "up"}, 422, "state"),
        ({"name": "n" * 101}, 422, "name"),
        ({"name": "\0"}, 422, "name"),
        ({"number": 2**70}, 422, "number"),
        ({"number": True}, 422, "number"),
        ({"number": float("nan")}, 422, "number"),
        ({"repository": "a/\0"}, 404, "No connected repository"),
        ({"raw": "{"}, 400, "not valid JSON"),
        ({"raw": b"\xff\xfe\xfd"}, 400, "not valid JSON"),
        ({"raw": "[" * 200_000}, 422, "nested too deeply"),
        ({"raw": "[]"}, 422, "body"),
        ({"raw": ""}, 422, "body"),
        ({"raw": " " * 3_000_000}, 413, "too large"),
    ]:
        reply = put(**fields)
        assert reply.status_code == status, reply.text
        assert cause in reply.json()["detail"]
    assert not Environment.objects.exists()
