"""The official client, over stdio, against a live server."""

import base64
import re
import sys
from contextlib import contextmanager
from io import BytesIO

import httpx
import pytest
from anyio.from_thread import start_blocking_portal
from django.conf import settings
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from PIL import Image

from reviewhub.accounts.actions.tokens import add_token
from reviewhub.cli.main import main
from reviewhub.escapes.queries.escapes import today
from reviewhub.evidence.actions import contracts
from reviewhub.models import AuditEntry, HumanCheck, PolicyVersion, Scope, Signature
from tests.installation import ROOT
from tests.reviews.images import upload
from tests.stories.merges import merged_pull

CSRF = "a" * 32


@contextmanager
def connected(url, token, log):
    command = StdioServerParameters(
        command=sys.executable,
        args=["-X", "importtime", "-m", "reviewhub.cli", "mcp"],
        env={"REVIEWHUB_BASE_URL": url, "REVIEWHUB_TOKEN": token},
        cwd=ROOT,
    )
    # In a thread of its own, since Django refuses queries beside an event loop.
    with log.open("w") as errors, start_blocking_portal() as portal:
        client = Client(stdio_client(command, errors), read_timeout_seconds=60)
        with portal.wrap_async_context_manager(client):
            tools = portal.call(client.list_tools).tools
            yield tools, lambda name, **given: portal.call(client.call_tool, name, given)


@pytest.mark.slow
def test_an_agent_reads_a_finding_and_replies_but_decides_nothing(
    live_server, hub, reviewer, admin, tmp_path
):
    escaped = {"pull": merged_pull(hub).web_url, "title": "Sessions end early", "severity": "bug"}
    admin.client.post("/escapes/new/", {**escaped, "found_on": today()})
    ticket = hub.forge.open_issue("Bulk discount", "Discount when quantity exceeds ten")
    number = hub.ready_pull(body=f"Closes #{ticket}", branch="discount")
    finding = reviewer.report(number, steps="Order ten mugs", screenshots=upload(size=(3136, 200)))
    reviewer.request_changes(number)
    token = add_token(name="Sample agent", scope=Scope.AGENT, repository=hub.repository())
    named = {"repository": hub.forge.path}
    hub.forge.open_agent_pull()
    hub.sync()

    with connected(live_server.url, token, tmp_path / "log") as (tools, call):
        (listed,) = call("list_pulls", branch="discount").structured_content["items"]
        pull = call("get_pull", **named, number=listed["number"]).structured_content
        (found,) = pull["findings"]
        decided = call("wait_for_decision", **named, sha=pull["head_sha"]).structured_content
        (picture,) = call("get_screenshot", screenshot_id=found["screenshots"][0]["id"]).content
        no_picture = call("get_screenshot", screenshot_id=999)
        no_replay = call("get_replay", finding_id=found["id"])
        assert "has not pointed at an element" in no_replay.content[0].text
        too_early = call("reply_to_finding", finding_id=found["id"], sha=pull["head_sha"])
        past = call("past_catches", **named, paths=["src/auth"]).structured_content

        hub.forge.push(number, files={"tests/contracts/test_discount.py": "assert True\n"})
        fix = hub.forge.head(number)
        unread = call("wait_for_decision", **named, sha=fix, number=number, seconds=1)
        steps = [{"ran": "pytest", "result": "passed"}]
        call("post_self_test", **named, sha=fix, result="passed", summary="Ran it", steps=steps)
        call("reply_to_finding", finding_id=found["id"], sha=fix, text="It is now > 10")
        hub.deploy(number)
        hub.work()
        after = call("get_pull", **named, number=number).structured_content

    writers = {tool.name for tool in tools if not tool.annotations.read_only_hint}
    assert writers == {"post_self_test", "reply_to_finding"}
    assert "django" not in (tmp_path / "log").read_text()
    assert pull["intent"]["texts"][0]["body"] == "Discount when quantity exceeds ten"
    assert (pull["stage"], pull["environments"][0]["name"]) == ("agent", "preview")
    assert (found["title"], found["steps"]) == (finding.title, "Order ten mugs")
    assert (decided["outcome"], decided["findings"]) == ("changes_requested", [found])
    assert unread.structured_content["outcome"] == "waiting"
    assert picture.mime_type == "image/png"
    assert Image.open(BytesIO(base64.b64decode(picture.data))).size == (1568, 100)
    assert "no screenshot 999" in no_picture.content[0].text
    assert too_early.is_error
    assert "Push a fix" in too_early.content[0].text
    told = [(each["source"], each["title"]) for each in past["items"]]
    assert told == [("finding", finding.title), ("escape", "Sessions end early")]
    assert (after["stage"], after["verdict"]) == ("ready", "blocked")
    assert after["evidence"]["self_test"] == "passed"
    assert "It is now &gt; 10" in reviewer.page(number)

    assert_only_a_person_decides(live_server.url, token, hub, admin, finding)


def assert_only_a_person_decides(url, token, hub, admin, finding):
    """Each form is refused with the token, and then accepted from a person."""
    pull = hub.pull(finding.pull.number)
    contract = contracts.draft(
        repository=pull.repository,
        actor=admin.user,
        name="Discount",
        requirement="Only over ten",
        guards=["src/"],
        file="tests/contracts/test_discount.py",
        tests=["test_discount"],
    )
    sign = f"/contracts/{contract.pk}/sign/"
    admin.get(sign, pull=pull.pk)
    hub.work()
    shown = re.findall(r'name="(blob|wording)" value="(\w+)"', admin.get(sign, pull=pull.pk).text)
    signing = {**dict(shown), "asked_for_it": "no"}
    sign_off = {"revision": pull.revision_id, "without_visit": "yes", "asked_for_it": "no"}
    forms = {
        f"/findings/{finding.pk}/": {"state": "fixed"},
        f"/pulls/{pull.pk}/sign-off/": sign_off | admin.answers(pull.number),
        f"{sign}?pull={pull.pk}": signing,
        "/settings/policy/rules/add/": {"reason": "Tax", "when-paths": "tax/", "points": "5"},
    }

    def decided():
        finding.refresh_from_db()
        signed_off = HumanCheck.objects.filter(state="signed_off")
        return (
            finding.state,
            signed_off.count(),
            Signature.objects.count(),
            PolicyVersion.objects.count(),
        )

    before, entries = decided(), AuditEntry.objects.count()
    # With a matching CSRF pair, so that it is the token that is refused.
    headers = {"Authorization": f"Bearer {token}", "X-CSRFToken": CSRF}
    cookies = {settings.CSRF_COOKIE_NAME: CSRF}
    with httpx.Client(base_url=url, headers=headers, cookies=cookies) as agent:
        for address, fields in forms.items():
            refusal = agent.post(address, data=fields)
            assert refusal.headers.get("location", "").startswith("/accounts/login/"), address
    assert (decided(), AuditEntry.objects.count()) == (before, entries)
    assert hub.status(pull.number) == "failure"

    for address, fields in forms.items():
        admin.client.post(address, fields)
    assert decided() == ("fixed", 1, 1, before[3] + 1)


def test_a_missing_extra_or_token_is_named_in_one_line(monkeypatch, capsys):
    monkeypatch.setenv("REVIEWHUB_BASE_URL", "http://127.0.0.1:9")
    assert main(["mcp"]) == 1
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert main(["mcp"]) == 1

    printed = capsys.readouterr()
    no_token, no_extra = printed.err.splitlines()
    assert "REVIEWHUB_TOKEN" in no_token
    assert "optional extra `mcp`" in no_extra
    assert not printed.out
