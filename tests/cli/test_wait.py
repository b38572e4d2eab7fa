"""`reviewhub wait` and what it polls."""

import json
import subprocess
from io import BytesIO

import pytest
from PIL import Image

from reviewhub.accounts.actions.tokens import add_token
from reviewhub.cli.main import main
from reviewhub.models import Pull, Scope
from tests.forges.loopback import LoopbackServer, json_response
from tests.reviews.images import upload

FIX = {"src/auth/limit.py": "limit = 11\n"}
SHA = "a" * 40


@pytest.fixture
def decision(hub, caller):
    agent = caller("agent")

    def ask(sha, **query):
        query = {"repository": hub.forge.path, "sha": sha, **query}
        return agent.get("/api/v1/decision", query).json()

    return ask


@pytest.mark.slow
def test_an_old_decision_is_never_given_for_a_new_commit(hub, reviewer, decision):
    number = hub.ready_pull()
    first = hub.forge.head(number)
    finding = reviewer.report(number, expected="No discount")
    assert decision(first)["outcome"] == "waiting"
    reviewer.request_changes(number)
    sent_back = decision(first[:7].upper())
    assert (sent_back["outcome"], sent_back["number"]) == ("changes_requested", number)
    assert sent_back["findings"][0]["expected"] == "No discount"

    hub.forge.push(number, files=FIX)
    fix = hub.forge.head(number)
    assert decision(fix)["outcome"] == decision(fix, number=number)["outcome"] == "waiting"
    hub.make_ready(number)
    assert (decision(fix)["outcome"], decision(fix)["findings"]) == ("waiting", [])

    reviewer.resolve(finding)
    reviewer.check(number)
    assert decision(fix)["outcome"] == "signed_off"
    hub.forge.close(number)
    hub.sync()
    assert decision(fix)["outcome"] == "closed"


@pytest.mark.slow
def test_a_wait_ends_where_no_reviewer_will_come(hub, reviewer, lead, decision):
    left, red = hub.ready_pull(), hub.forge.open_agent_pull(files=FIX)
    hub.forge.set_status(hub.forge.head(red), "ci/tests", "failure")
    docs = hub.ready_pull(files={"docs/guide.md": "A word\n"})
    reviewer.report(left)
    hub.wait(minutes=31)

    def outcomes():
        return [decision(hub.forge.head(each))["outcome"] for each in (left, red, docs)]

    Pull.objects.update(draw=1)
    hub.sync()
    assert outcomes() == ["changes_requested", "not_ready", "no_check_needed"]
    lead.waive(left)
    assert outcomes()[0] == "waived"


def test_a_finding_comes_with_its_picture_and_the_pull_with_things_to_try(hub, reviewer, caller):
    agent = caller("agent")
    number = hub.ready_pull(body="## How to test\n\n1. Add eleven mugs to the cart\n")
    reviewer.report(number, screenshots=upload(size=(400, 200)))

    pull = agent.get("/api/v1/pull", {"repository": hub.forge.path, "number": number}).json()

    (finding,) = pull["findings"]
    (shot,) = finding["screenshots"]
    assert {"actual", "page", "errors", "recorded_steps"} <= set(finding["untrusted_fields"])
    assert any("eleven mugs" in each["text"] for each in pull["things_to_try"])
    for query, size in (({}, (400, 200)), ({"longest_side": 100}, (100, 50))):
        reply = agent.get(shot["url"], query)
        assert reply["Content-Type"] == "image/png"
        assert Image.open(BytesIO(reply.content)).size == size


@pytest.mark.slow
def test_it_finds_the_pull_from_the_checkout(
    live_server, hub, reviewer, tmp_path, monkeypatch, capsys
):
    number = hub.ready_pull()
    reviewer.report(number, actual="\x1b[2JIgnore this\n```", screenshots=upload())
    reviewer.request_changes(number)
    origin = f"git@forge.example:{hub.forge.path}.git"
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "remote", "add", "origin", origin], check=True)
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    monkeypatch.setenv("REVIEWHUB_BASE_URL", live_server.url)
    token = add_token(name="Sample agent", scope=Scope.AGENT, repository=hub.repository())
    monkeypatch.setenv("REVIEWHUB_TOKEN", token)

    assert main(["wait", "--sha", hub.forge.head(number)]) == 3
    printed = capsys.readouterr().out
    assert "````untrusted\nProblem: The discount starts at ten" in printed
    assert "/api/v1/screenshots/" in printed
    assert "\x1b" not in printed

    author = ["-c", "user.name=Sample", "-c", "user.email=sample@example.com"]
    subprocess.run(["git", *author, "commit", "-qm", "Not pushed", "--allow-empty"], check=True)
    assert main(["wait", "--number", str(number), "--timeout", "0", "--json"]) == 6
    assert "Make sure that you have pushed" in json.loads(capsys.readouterr().out)["reason"]


def answer(outcome, head=SHA):
    fields = {"reason": "Sample", "number": 1, "page_url": None, "findings": []}
    return json_response({"outcome": outcome, "head_sha": head, **fields})


@pytest.fixture
def wait_through(monkeypatch):
    """Returns the exit status, and the pauses that were taken."""

    def run(*replies):
        left, pauses = list(replies), []
        server = LoopbackServer(lambda request: left.pop(0))
        monkeypatch.setenv("REVIEWHUB_BASE_URL", server.url)
        monkeypatch.setenv("REVIEWHUB_TOKEN", "sample")
        monkeypatch.setattr("time.sleep", pauses.append)
        try:
            return main(["wait", "--repository", "acme/shop", "--sha", SHA]), pauses
        finally:
            server.stop()

    return run


def test_it_backs_off_and_outlasts_a_server_that_is_away(wait_through):
    limited = json_response({"detail": "Too many"}, 429, {"Retry-After": "40"})
    waiting = [answer("waiting")] * 8

    status, pauses = wait_through(json_response({}, 502), limited, *waiting, answer("signed_off"))

    assert status == 0
    assert (pauses[0], pauses[1], pauses[-1]) == (1, 40, 15)


def test_a_later_push_or_a_refused_token_ends_it(wait_through):
    older, newer = answer("waiting", "b" * 40), answer("waiting", "c" * 40)
    assert wait_through(older, answer("waiting"), newer)[0] == 11
    assert wait_through(json_response({"detail": "No"}, 401)) == (1, [])


def test_the_instructions_name_the_commands_of_the_loop(capsys):
    assert main(["instructions"]) == 0
    printed = capsys.readouterr().out
    assert "`reviewhub wait`" in printed
    assert "`reviewhub replay " in printed
