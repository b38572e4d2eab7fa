import hmac
import json
from pathlib import Path
from urllib.parse import urlencode

import pytest

from reviewhub.core.adapters.errors import BadSignature, MalformedDelivery
from reviewhub.core.domain.forge_facts import Hint
from reviewhub.forges.adapters.gitea.forge import GiteaWebhooks
from tests.services import NO_DATA_SETS

RECORDINGS = Path(__file__).parents[3] / "shared/data/payloads/gitea/webhooks"
SECRET = "test-secret"
webhooks = GiteaWebhooks()


def signed(body, secret=SECRET):
    return {"X-Gitea-Signature": hmac.new(secret.encode(), body, "sha256").hexdigest()}


@pytest.mark.skipif(not RECORDINGS.is_dir(), reason=NO_DATA_SETS)
def test_every_recorded_webhook_verifies_and_names_what_changed():
    subjects = {}
    for file in RECORDINGS.glob("*.headers.json"):
        headers = json.loads(file.read_text())
        body = file.with_name(file.name.replace(".headers", "")).read_bytes()
        received = webhooks.receive(headers, body, SECRET)
        assert received.guid == headers["X-Gitea-Delivery"]
        hints = webhooks.hints(received.event, json.loads(received.payload))
        subjects.setdefault(received.event, set()).update(hint.number or hint.sha for hint in hints)

    assert subjects == {
        "pull_request": {2},
        "issue_comment": {2},
        "status": {"fbeffa449aa79a657e906a955d0d94c6a04bb200"},
        "push": set(),
    }


def test_a_form_is_signed_by_its_inner_json():
    document = '{"title": "1 + 1 & é"}'
    headers = {**signed(document.encode()), "Content-Type": "application/x-www-form-urlencoded"}
    body = urlencode({"payload": document}).encode()
    assert webhooks.receive(headers, body, SECRET).payload == document


@pytest.mark.parametrize(
    ("headers", "secret"),
    [
        ({}, SECRET),
        (signed(b"{", "other"), SECRET),
        ({"X-Gitea-Signature": "é"}, SECRET),
        (signed(b"{", ""), ""),
    ],
)
def test_a_wrong_signature_is_refused_before_the_body_is_read(headers, secret):
    with pytest.raises(BadSignature):
        webhooks.receive(headers, b"{", secret)


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b'{"a": "\xff"}'])
def test_a_signed_body_must_be_a_json_object(body):
    with pytest.raises(MalformedDelivery):
        webhooks.receive(signed(body), body, SECRET)


@pytest.mark.parametrize("event", ["pull_request", "status", "issues", "issue_comment", "wiki"])
@pytest.mark.parametrize("odd", [None, [], "x", {"number": True}, {"number": 2**40}])
def test_an_odd_shape_gives_no_hints(event, odd):
    payload = dict.fromkeys(["pull_request", "issue", "sha", "state"], odd)
    assert webhooks.hints(event, {**payload, "repository": {"id": 1}}) == []
    assert webhooks.hints(event, {**payload, "repository": odd}) == []


def test_a_repository_event_asks_for_the_whole_repository():
    assert webhooks.hints("repository", {"repository": {"id": 4}}) == [Hint(4)]
