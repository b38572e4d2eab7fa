"""GitHub's own sample webhooks, through the real route."""

import hashlib
import hmac
import json
from urllib.parse import urlencode

import pytest

from reviewhub.core.domain.forge_facts import Hint
from reviewhub.forges.adapters.github.webhooks import GitHubWebhooks
from reviewhub.models import Delivery, PendingJob

FORM = "application/x-www-form-urlencoded"


@pytest.fixture
def forge(github):
    return github


@pytest.fixture
def samples(shared_dir):
    return shared_dir / "data/payloads/github/webhooks"


def send(client, hub, event, body, content_type="application/json", signed=None):
    connection = hub.repository().connection
    digest = hmac.new(connection.webhook_secret.encode(), signed or body, hashlib.sha256)
    headers = {"X-GitHub-Event": event, "X-Hub-Signature-256": f"sha256={digest.hexdigest()}"}
    return client.post(f"/hooks/{connection.pk}/", body, content_type, headers=headers).status_code


@pytest.mark.slow
def test_every_sample_is_processed_without_an_error(client, hub, forge, samples):
    forge.open_agent_pull()
    forge.open_agent_pull()
    paths = sorted(samples.glob("*.json"))
    for path in paths:
        event, body = path.name.partition(".")[0], path.read_bytes()
        assert send(client, hub, event, body) == 202, path.name
        # And again as a form about the connected repository, so that it is acted on.
        payload = json.loads(body)
        payload["repository"] = {**payload.get("repository", {}), "id": forge.repository_id}
        form = urlencode({"payload": json.dumps(payload)}).encode()
        assert send(client, hub, event, form, FORM) == 202, path.name
        hub.work()
        assert not PendingJob.objects.exclude(last_error="").exists(), path.name

    hub.wait(minutes=3)
    hub.work()
    assert Delivery.objects.count() > len(paths) >= 54
    assert not PendingJob.objects.exists()
    assert hub.status(2) == "pending"


def test_a_form_is_signed_as_sent(client, hub):
    form = urlencode({"payload": "{}"}).encode()

    assert send(client, hub, "ping", form, FORM, signed=b"{}") == 401
    assert send(client, hub, "ping", b"[]") == 400


@pytest.mark.parametrize(
    ("name", "subject", "key", "is_deployed"),
    [
        ("check_run.completed", "check_run", "head_sha", False),
        ("check_suite.completed", "check_suite", "head_sha", False),
        ("deployment_status", "deployment", "sha", True),
    ],
)
def test_an_event_about_a_commit_names_it(samples, name, subject, key, is_deployed):
    payload = json.loads((samples / f"{name}.json").read_text())
    payload[subject]["environment"] = "Preview"

    assert GitHubWebhooks().hints(name.partition(".")[0], payload) == [
        Hint(payload["repository"]["id"], sha=payload[subject][key], is_deployed=is_deployed)
    ]
