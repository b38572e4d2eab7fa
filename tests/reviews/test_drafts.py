"""The probe's draft of a finding: whose it is, what is made of it, and when it goes."""

import html
import json
import re

import pytest
from django.db import connection
from django.test import Client

from reviewhub.accounts.actions.tokens import add_token
from reviewhub.models import Finding, HumanCheck, Repository, Scope
from reviewhub.system.actions import maintenance
from tests.reviews.test_probe import post, token_in
from tests.stories.hub import NEW_FLOW

COUPON = [{"by": "role", "value": "textbox", "name": "Coupon"}]
APPLY = [{"by": "test_id", "value": "apply"}]
RECORDING = {
    "steps": [
        {"action": "open", "value": "/cart?token=hush#hush"},
        {"action": "fill", "locator": COUPON, "value": "PRIVATE-1"},
        {"action": "fill_secret", "locator": [{"by": "label", "value": "PIN"}], "value": "hush"},
        {"action": "click", "locator": APPLY},
    ],
    "page": "/cart?token=hush",
    "window": {"width": 1280, "height": 720},
    "element": {"locator": [{"by": "test_id", "value": "total"}], "text": "<b>NaN</b>"},
    "errors": ["No reply from /coupons?token=hush"],
    "failed_requests": ["500 /coupons?token=hush"],
}


@pytest.fixture
def number(hub):
    Repository.objects.update(uses_probe=True)
    return hub.ready_pull(files=NEW_FLOW)


@pytest.fixture
def address(hub, number):
    return hub.pull(number).get_absolute_url()


@pytest.fixture
def send(reviewer, number):
    key = post("/probe/key", token=token_in(reviewer.visit(number))).json()["key"]
    return lambda **parts: post("/probe/draft", key=key, recording=json.dumps(RECORDING | parts))


def form_on(page):
    fields = re.findall(r'name="(draft_id|seen_on|recording)" value="([^"]*)"', page.text)
    kept = re.findall(r'name="keep" value="([^"]*)" checked', page.text)
    return {name: html.unescape(value) for name, value in fields} | {"keep": kept}


def stored_drafts():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM reviewhub_cache WHERE cache_key LIKE '%draft%'")
        return len(cursor.fetchall())


def test_a_draft_is_its_reviewers_alone_and_the_key_reports_nothing(
    reviewer, lead, number, address, send
):
    lead.visit(number)

    reply = send()

    assert (reply.status_code, reply.content) == (204, b"")
    own = reviewer.get(address).text
    assert "PRIVATE-1" in own
    assert "hush" not in own
    assert "<b>NaN" not in own
    assert "PRIVATE-1" not in lead.get(address).text
    assert not Finding.objects.exists()
    assert not HumanCheck.objects.exclude(submitted_at=None).exists()


def test_only_what_the_reviewer_kept_is_reported_and_only_once(reviewer, lead, address, send):
    send()
    form = form_on(reviewer.get(address))
    form["keep"] = [key for key in form["keep"] if key not in ("steps-2", "errors-0")]
    form |= {"title": "The total is NaN", "value-steps-1": "TEN", "steps": "Wait a second."}

    for _ in range(2):
        reviewer.client.post(f"{address}findings/", form)

    finding = Finding.objects.get()
    assert finding.steps.splitlines() == [
        "1. Open /cart",
        "2. Fill textbox “Coupon” with “TEN”",
        "3. Click test id “apply”",
        "Wait a second.",
    ]
    assert finding.recorded_steps == [
        {"action": "open", "value": "/cart"},
        {"action": "fill", "locator": COUPON, "value": "TEN"},
        {"action": "click", "locator": APPLY},
    ]
    assert (finding.page, finding.errors, finding.seen_in) == ("/cart", [], "environment")
    assert stored_drafts() == 0
    shown = lead.get(address).text
    for words in ("500 /coupons", "1280 by 720", "&lt;b&gt;NaN"):
        assert words in shown
    assert "PRIVATE-1" not in shown
    token = add_token(name="Sample", scope=Scope.AGENT, repository=None)
    listed = Client().get("/api/v1/findings", headers={"Authorization": f"Bearer {token}"})
    [item] = listed.json()["items"]
    assert item["recorded_steps"][1]["locator"][0]["name"] == "Coupon"
    assert item["window"] == {"width": 1280, "height": 720}


def test_a_refused_form_keeps_the_edits(reviewer, address, send):
    send()
    form = form_on(reviewer.get(address)) | {"keep": ["steps-1"], "value-steps-1": "TEN"}

    page = reviewer.client.post(f"{address}findings/", form | {"title": " "})

    assert page.status_code == 422
    assert form_on(page)["keep"] == ["steps-1"]
    assert "TEN</textarea>" in page.text


def test_discarded_and_abandoned_drafts_are_deleted(hub, reviewer, address, send):
    send()
    first = form_on(reviewer.get(address))
    send(page="/newer")
    reviewer.client.post(f"{address}discard-draft/", first)
    assert stored_drafts() == 1
    reviewer.client.post(f"{address}discard-draft/", form_on(reviewer.get(address)))
    assert stored_drafts() == 0

    send()
    hub.wait(hours=2, minutes=1)
    maintenance.prune_some()
    assert stored_drafts() == 0


def test_a_draft_past_a_limit_is_refused_with_its_cause(send):
    for parts, cause in [
        ({"steps": [{"action": "reload"}] * 51}, "at most 50"),
        ({"steps": [{"action": "fill", "value": "x" * 301}]}, "at most 300"),
        ({"steps": [{"action": "sign_off"}]}, "steps.0.action"),
        ({"errors": ["x"] * 11}, "at most 10"),
    ]:
        reply = send(**parts)
        assert reply.status_code == 422
        assert cause in reply.text
    assert stored_drafts() == 0
