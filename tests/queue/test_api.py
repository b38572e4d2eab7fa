import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.stories.hub import NEW_FLOW


def numbers(reply):
    return [item["number"] for item in reply.json()["items"]]


def test_pulls_come_riskiest_first_with_peoples_pulls_included(caller, hub, forge):
    by_a_person = forge.open_pull(files={"docs/cart.md": "Hello\n"})
    medium, high = hub.ready_pull(), hub.ready_pull(title="Gift cards", files=NEW_FLOW)

    reply = caller("agent").get("/api/v1/pulls?repository=&number=&state=")

    assert numbers(reply) == [high, medium, by_a_person]
    first, _, last = reply.json()["items"]
    sha = forge.head(high)
    expected = {"repository": forge.path, "title": "Gift cards", "head_sha": sha, "tier": "high"}
    assert first.items() >= {**expected, "verdict": "waiting", "suite": "green"}.items()
    assert first["page_url"].endswith(f"/pulls/{first['id']}/")
    assert first["environments"] == [
        {
            "name": "preview",
            "url": f"http://127.0.0.1:9/preview/{high}/",
            "state": "ready",
            "sha": sha,
        }
    ]
    assert (last["agent"], last["verdict"], last["environments"]) == (None, "not_required", [])


@pytest.mark.slow
def test_pulls_are_chosen_by_state_and_number(caller, hub, forge):
    still_open, merged, closed = (hub.ready_pull() for _ in range(3))
    forge.merge(merged)
    forge.close(closed)
    hub.sync()
    client = caller()

    assert numbers(client.get("/api/v1/pulls")) == [still_open]
    assert numbers(client.get("/api/v1/pulls?state=merged")) == [merged]
    assert numbers(client.get("/api/v1/pulls?state=closed")) == [closed]
    assert len(numbers(client.get("/api/v1/pulls?state=all"))) == 3
    chosen = {"repository": hub.repository().full_name, "number": closed, "state": "all"}
    assert numbers(client.get("/api/v1/pulls", chosen)) == [closed]


def test_next_leads_through_every_pull_once(caller, hub, forge):
    opened = [forge.open_agent_pull() for _ in range(4)]
    hub.sync()
    client = caller()

    first = client.get("/api/v1/pulls?per_page=2")
    second = client.get(first.json()["next"])

    assert sorted(numbers(first) + numbers(second)) == opened
    assert second.json()["next"] is None


@pytest.mark.slow
def test_a_finding_keeps_the_commit_it_was_raised_on(caller, hub, forge, reviewer):
    number, other = hub.ready_pull(), hub.ready_pull()
    raised_on = forge.head(number)
    reviewer.report(number, title="<b>Wrong</b> total")
    reviewer.report(other)
    forge.push(number)
    hub.sync()

    reply = caller("agent").get("/api/v1/findings", {"repository": forge.path, "number": number})

    (item,) = reply.json()["items"]
    expected = {"title": "<b>Wrong</b> total", "severity": "blocker", "state": "open"}
    assert item.items() >= {**expected, "sha": raised_on}.items()


@pytest.mark.parametrize("route", ["/api/v1/pulls", "/api/v1/findings"])
@pytest.mark.slow
def test_more_rows_cost_no_more_queries(caller, hub, reviewer, route):
    client, counts = caller(), set()
    for rows in (1, 2, 3):
        reviewer.report(hub.ready_pull())
        with CaptureQueriesContext(connection) as queries:
            assert len(client.get(route).json()["items"]) == rows
        counts.add(len(queries))
    assert len(counts) == 1


def test_a_bad_query_names_its_cause(caller):
    client = caller()
    for query, status, cause in [
        ("state=ajar", 422, "state"),
        (f"number={'9' * 30}", 422, "number"),
        (f"page={'9' * 5000}", 422, "page"),
        ("per_page=0", 422, "per_page"),
        ("repository=a%00/b%0A", 404, "No connected repository"),
        ("&".join(["a=1"] * 2000), 400, "too many"),
    ]:
        reply = client.get(f"/api/v1/pulls?{query}")
        assert reply.status_code == status
        assert cause in reply.json()["detail"]
