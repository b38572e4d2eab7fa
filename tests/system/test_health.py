import threading
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.db.backends.signals import connection_created
from prometheus_client.parser import text_string_to_metric_families

from reviewhub.accounts.actions import tokens
from reviewhub.config import clock, heartbeat
from reviewhub.core.actions import outbox
from reviewhub.models import Connection, PendingJob, Scope
from reviewhub.system.web import liveness


@pytest.fixture
def serving(transactional_db, monkeypatch):
    monkeypatch.setattr(heartbeat, "_latest", None)
    monkeypatch.setattr(liveness, "TIMEOUT_SECONDS", 30)
    heartbeat.expect()


def state(client, query=""):
    reply = client.get(f"/healthz{query}")
    return reply.status_code, reply.json()["status"]


def test_a_silent_worker_is_told_from_a_starting_busy_or_failing_one(serving, hub, client):
    hub.forge.fail_next("GET", "", times=100)
    hub.poll()
    assert PendingJob.objects.filter(failures__gt=0).exists()
    hub.wait(seconds=55)
    assert state(client) == (200, "ok")

    # The check runs on a thread of its own, where the clock cannot be moved on.
    with clock.fixed_at(clock.now() - timedelta(seconds=55 + 61)):
        heartbeat.expect()
    assert state(client) == (503, "stalled")
    assert state(client, "?only=web") == (200, "ok")

    job = outbox.take(PendingJob.objects.first().pk)
    assert state(client) == (200, "ok")
    outbox.finish(job)
    assert state(client) == (503, "stalled")

    heartbeat.beat()
    assert state(client) == (200, "ok")


def test_the_health_page_tells_of_a_silent_worker_too(serving, hub, admin):
    assert "has stalled" not in admin.get("/settings/health/").text

    hub.wait(seconds=61)

    assert "No worker has shown life" in admin.get("/settings/health/").text


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [(OperationalError, 503, "cannot use its database"), (RuntimeError, 500, "went wrong")],
)
def test_a_failed_request_says_whether_the_database_is_why(hub, reviewer, error, status, words):
    secret = tokens.add_token(name="Sample monitor", scope=Scope.READ, repository=None)
    client = reviewer.client
    client.raise_request_exception = False

    def fail(*_):
        raise error("private detail")

    with connection.execute_wrapper(fail):
        page = client.get("/")
        call = client.get("/api/v1/pulls", headers={"Authorization": f"Bearer {secret}"})

    assert (page.status_code, call.status_code) == (status, status)
    assert words in page.text
    assert words in call.json()["detail"]
    assert "private detail" not in page.text + call.text


def test_a_frozen_database_is_reported_and_holds_only_one_thread(serving, client, monkeypatch):
    monkeypatch.setattr(liveness, "TIMEOUT_SECONDS", 0.05)
    thawed, waiting = threading.Event(), []

    def freeze(**_):
        waiting.append(threading.current_thread())
        thawed.wait(30)

    connection_created.connect(freeze)
    try:
        assert [state(client), state(client, "?only=web")] == [(503, "down")] * 2
    finally:
        thawed.set()
        liveness._question.result(30)
        connection_created.disconnect(freeze)
    monkeypatch.setattr(liveness, "TIMEOUT_SECONDS", 30)

    assert len(waiting) == 1
    assert state(client) == (200, "ok")


def test_metrics_have_backlog_lag_and_rate_budget(hub, client):
    hub.wait(seconds=0)
    repository = hub.repository()
    for key, delay in ((1, 0), (2, 60), (3, 600)):
        outbox.enqueue(outbox.Job.READ_PULL, key, repository_id=repository.pk, delay_seconds=delay)
    PendingJob.objects.filter(key="3").update(failures=2)
    reset = clock.now() + timedelta(minutes=10)
    Connection.objects.update(
        quota_limit=5000, quota_remaining=12, quota_resets_at=reset, limited_until=reset
    )
    hub.wait(seconds=90)
    secret = tokens.add_token(name="Sample monitor", scope=Scope.READ, repository=None)

    def scrape():
        text = client.get("/metrics", headers={"Authorization": f"Bearer {secret}"}).text
        return {
            (sample.name.removeprefix("reviewhub_"), sample.labels.get("kind")): sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
        }

    expected = {
        ("work_backlog", "read_pull"): 3,
        ("work_backlog", "post_status"): 0,
        ("work_failing", "read_pull"): 1,
        ("work_lag_seconds", "read_pull"): 90,
        ("rate_budget_limit", None): 5000,
        ("rate_budget_remaining", None): 12,
        ("rate_limited_seconds", None): 510,
    }
    assert expected.items() <= scrape().items()
    hub.wait(minutes=10)
    assert scrape()["rate_budget_remaining", None] == 5000

    secret = tokens.add_token(name="Sample, narrow", scope=Scope.READ, repository=repository)
    assert client.get("/metrics", headers={"Authorization": f"Bearer {secret}"}).status_code == 403
