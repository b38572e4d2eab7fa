import json

import pytest
from django.db import IntegrityError
from django.db import connection as database
from django.test import Client

from reviewhub.config import wake
from reviewhub.models import Delivery, PendingJob, Pull, Repository


@pytest.fixture
def send(hub, forge):
    connection = hub.repository().connection

    def send(body, headers=None, secret=connection.webhook_secret, to=connection.pk):
        headers = headers or {"X-Gitea-Event": "pull_request"}
        headers, body = forge.fake.layer.signed(headers, body, secret)
        client = Client(enforce_csrf_checks=True)
        return client.post(f"/hooks/{to}/", body, "application/json", headers=headers).status_code

    return send


@pytest.mark.parametrize("body", [b"{}", b"{"])
def test_a_wrong_signature_gets_401_and_stores_nothing(send, body):
    assert send(body, secret="another-secret") == 401
    assert not Delivery.objects.exists()
    assert not PendingJob.objects.exists()


def test_no_signature_gets_401(hub, client):
    address = f"/hooks/{hub.repository().connection_id}/"
    assert client.post(address, "{}", "application/json").status_code == 401


def test_malformed_json_gets_400(send):
    for body in (b"", b"{", b"[]", b"\xff", b'{"a": "\0"}', b"[" * 200_000):
        assert send(body) == 400
    assert not Delivery.objects.exists()


@pytest.mark.parametrize("connection_id", [0, 10**30])
def test_an_unknown_connection_gets_404(send, connection_id):
    assert send(b"{}", to=connection_id) == 404


def test_an_unknown_event_is_accepted_and_leads_nowhere(send, hub):
    assert send(b'{"zen": "\\u0000"}', {"X-Gitea-Event": "sample_event"}) == 202
    hub.work()
    assert not PendingJob.objects.exists()


def test_a_redelivery_is_stored_once_and_posts_no_second_status(hub, forge):
    number = forge.open_agent_pull()
    webhooks = hub.webhooks()

    for _ in range(2):
        hub.deliver(webhooks)
        hub.work()

    assert Delivery.objects.count() == len(webhooks)
    assert Pull.objects.count() == 1
    assert forge.gate_history(forge.head(number)) == ["pending"]


def test_every_recorded_webhook_is_accepted_and_processed(send, hub, forge, shared_dir):
    recordings = sorted((shared_dir / "data/payloads/gitea/webhooks").glob("*.headers.json"))
    # The recordings are about pull 2 of their repository.
    forge.open_pull()
    number = forge.open_agent_pull()

    for file in recordings:
        body = file.with_name(file.name.replace(".headers", "")).read_bytes()
        assert Repository.objects.get().external_id == json.loads(body)["repository"]["id"]
        recorded = json.loads(file.read_text())
        headers = {name: value for name, value in recorded.items() if name.startswith("X-")}
        assert send(body, headers) == 202
        hub.work()
        assert not PendingJob.objects.exclude(last_error="").exists()

    assert Delivery.objects.count() == len(recordings)
    assert hub.status(number) == "pending"


@pytest.mark.django_db(transaction=True)
def test_an_accepted_delivery_wakes_the_workers(send):
    wake.job_waiting.clear()
    assert send(b"{}") == 202
    assert wake.job_waiting.is_set()


@pytest.mark.django_db(transaction=True)
def test_a_delivery_is_not_stored_without_its_work(send):
    def refuse_work(execute, sql, *details):
        return execute(sql.replace("'', 0, '')", "'', 0, NULL)"), *details)

    with database.execute_wrapper(refuse_work), pytest.raises(IntegrityError):
        send(b"{}")
    assert not Delivery.objects.exists()

    assert send(b"{}") == 202
    assert PendingJob.objects.get(kind="read_delivery").key == str(Delivery.objects.get().pk)
