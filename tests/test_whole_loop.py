"""An agent's pull is ranked, opened, checked, gated and counted: real Gitea, server and browser."""

import json

import httpx
import pytest
from playwright.sync_api import expect

from tests.forges.loopback import LoopbackServer, Response
from tests.installation import wait_until

PASSWORD = "sample-password"


@pytest.fixture
def preview():
    server = LoopbackServer(
        lambda request: Response(200, b"The shop", {"Content-Type": "text/plain"})
    )
    yield server.url
    server.stop()


class Team:
    """What an admin sets up from the shell, and what CI then does."""

    def __init__(self, hub, gitea, preview):
        self.hub, self.gitea, self.preview = hub, gitea, preview
        account = ("reviewer", "--role", "reviewer", "--forge-login", "sample-reviewer")
        self.shell("user", "add", *account, "--password-stdin", stdin=PASSWORD)
        where = (gitea.path, "--url", gitea.web_url, "--visible-to", "everyone")
        self.hook = json.loads(
            self.shell("connect", "gitea", *where, "--token-stdin", "--json", stdin=gitea.token)
        )
        token = self.shell("token", "add", "pipeline", "--scope", "ci").strip()
        self.headers = {"Authorization": f"Bearer {token}"}

    def shell(self, *args, stdin=""):
        result = self.hub.run(*args, stdin=stdin)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def api(self, method, path, **details):
        address = f"{self.hub.url}/api/v1/{path}"
        reply = httpx.request(method, address, headers=self.headers, trust_env=False, **details)
        return reply.raise_for_status().json()

    def build(self, number, sha):
        self.gitea.set_status(sha, "ci/tests", "success")
        where = {"repository": self.gitea.path, "number": number}
        self.api("PUT", "environments", json={**where, "sha": sha, "url": self.preview})

        def is_green():
            pulls = self.api("GET", "pulls", params=where)["items"]
            return [(pull["head_sha"], pull["suite"]) for pull in pulls] == [(sha, "green")]

        wait_until(is_green, "the green suite")

    def await_gate(self, sha, state):
        wait_until(lambda: (gate := self.gitea.gate(sha)) and gate.state == state, state)


def open_preview(page):
    with page.expect_popup() as opened:
        page.get_by_role("button", name="Open preview").click()
    expect(opened.value.get_by_text("The shop")).to_be_visible()
    opened.value.close()


@pytest.mark.parametrize(
    ("postgres", "webhooks", "poll_seconds"),
    [
        pytest.param(False, True, 0, id="webhook alone", marks=pytest.mark.ci),
        pytest.param(False, False, 1, id="polling alone"),
        pytest.param(True, True, 2, id="postgresql and celery", marks=pytest.mark.ci),
    ],
)
def test_the_whole_loop(install, gitea, preview, page, postgres, webhooks, poll_seconds):
    hub = install(postgres=postgres, poll_seconds=poll_seconds)
    hub.serve()
    team = Team(hub, gitea, preview)
    if webhooks:
        gitea.add_webhook(team.hook["webhook_url"], team.hook["webhook_secret"])
    gitea.require_gate()
    number = gitea.open_agent_pull(title="Shorten sessions")
    first = gitea.head(number)
    if postgres:
        # The web process must leave the work to a worker.
        pending = (
            "from reviewhub.models import PendingJob\n"
            "print(PendingJob.objects.filter(failures=0).count())"
        )
        wait_until(lambda: hub.python(pending) != "0", "the webhook")
        assert gitea.gate(first) is None
        hub.worker()
        hub.beat()
    team.build(number, first)
    team.await_gate(first, "pending")
    assert not gitea.merge(number)

    page.goto(hub.url)
    page.get_by_label("Username").fill("reviewer")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name="Shorten sessions").click()
    open_preview(page)
    page.get_by_label("What went wrong").fill("The session never ends")
    page.get_by_role("button", name="Report finding").click()
    team.await_gate(first, "failure")
    assert not gitea.merge(number)

    second = gitea.push(number)
    team.build(number, second)
    team.await_gate(second, "failure")
    page.reload()
    open_preview(page)
    page.get_by_role("button", name="Mark fixed").click()
    team.await_gate(second, "pending")
    expect(page.get_by_role("button", name="Mark fixed")).to_have_count(0)
    for answer in page.get_by_role("radio", name="OK", exact=True).all():
        answer.check()
    page.get_by_role("button", name="Sign off", exact=True).click()
    team.await_gate(second, "success")
    assert gitea.merge(number)

    page.get_by_role("link", name="Reports").click()
    expect(page.get_by_text("1 of 1 checked pulls had a bug")).to_be_visible()
    page.get_by_role("link", name="Advice").click()
    expect(page.get_by_text("1 of 1 sign-offs came after a visit")).to_be_visible()
    report = team.api("GET", "reports/summary")
    for rate in (report["catch_rate"], report["open_rate"]):
        assert (rate["count"], rate["of"]) == (1, 1)

    by_a_person = gitea.open_pull()
    team.await_gate(gitea.head(by_a_person), "success")
    assert gitea.merge(by_a_person)
