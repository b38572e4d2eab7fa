import pytest

from reviewhub.accounts.actions.tokens import revoke_token
from reviewhub.models import ApiToken

READS = ["/api/v1/pulls", "/api/v1/findings", "/api/v1/reports/summary"]


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Basic YTpi", "Bearer é\0"])
def test_without_a_good_token_even_a_signed_in_admin_gets_401(admin, header):
    for route in [*READS, "/api/v1/", "/api/v1/absent"]:
        reply = admin.client.get(route, headers={"Authorization": header})
        assert (reply.status_code, reply["WWW-Authenticate"]) == (401, "Bearer")
        assert "token" in reply.json()["detail"]


def test_a_revoked_token_stops_working(caller):
    client = caller()
    assert client.get("/api/v1/pulls").status_code == 200
    revoke_token(token=ApiToken.objects.get())
    assert client.get("/api/v1/pulls").status_code == 401


@pytest.mark.parametrize(
    ("scope", "report", "write"), [("read", 200, 403), ("ci", 200, 200), ("agent", 403, 403)]
)
def test_each_scope_does_its_own_part(caller, forge, scope, report, write):
    client = caller(scope)
    body = {"repository": forge.path, "number": 1, "state": "building"}
    assert [client.get(route).status_code for route in READS] == [200, 200, report]
    assert client.put("/api/v1/environments", body, "application/json").status_code == write


def test_a_limited_token_sees_nothing_of_other_repositories(caller, hub, forge, reviewer):
    reviewer.report(hub.ready_pull())
    client = caller(repository=hub.connect(forge.add_repository()))

    for route in READS[:2]:
        assert client.get(route).json() == {"items": [], "next": None}
    assert client.get(READS[2]).json()["catch_rate"]["of"] == 0
    for route in READS:
        hidden = client.get(route, {"repository": forge.path})
        absent = client.get(route, {"repository": "acme/absent"})
        assert hidden.status_code == absent.status_code == 404
        assert hidden.text.replace(forge.path, "acme/absent") == absent.text
    body = {"repository": forge.path, "number": 1, "state": "gone"}
    assert client.put("/api/v1/environments", body, "application/json").status_code == 404


def test_a_wrong_route_or_method_is_answered_in_json(caller):
    client = caller()
    assert "no such route" in client.get("/api/v1/pulls/").json()["detail"]
    wrong = client.post("/api/v1/environments")
    assert (wrong.status_code, wrong.json()) == (405, {"detail": "This route takes PUT."})


def test_the_docs_are_public_and_draw_with_our_own_files_alone(live_server, page):
    requested, complaints = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

    page.goto(f"{live_server.url}/api/v1/docs")
    page.get_by_text("/api/v1/environments", exact=True).click()
    page.get_by_role("button", name="Try it out").wait_for()

    assert all(url.startswith((live_server.url, "data:")) for url in requested)
    assert [text for text in complaints if "Content Security Policy" in text] == []
