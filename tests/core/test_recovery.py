"""After a crash or an outage, statuses are right within one poll of the default 30 seconds."""

from datetime import timedelta

import pytest
from django.db import connection

from reviewhub.config import broker
from reviewhub.core import jobs
from reviewhub.core.actions import enqueue, outbox
from reviewhub.models import PendingJob
from reviewhub.system.jobs import dispatch, tasks
from tests.installation import wait_until

pytestmark = pytest.mark.postgres


def test_a_killed_workers_post_is_made_within_one_poll(hub, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)
    hub.work()
    reviewer.report(number)
    assert outbox.take(PendingJob.objects.get(kind=outbox.Job.POST_STATUS).pk)
    assert hub.status(number) == "success"

    hub.wait(seconds=30)

    assert hub.status(number) == "failure"


@pytest.mark.django_db(transaction=True)
def test_a_slow_job_keeps_its_lease(hub, forge, reviewer, monkeypatch):
    monkeypatch.setattr(jobs, "RENEW_SECONDS", 0.01)
    number = hub.ready_pull()
    post = PendingJob.objects.filter(kind=outbox.Job.POST_STATUS)

    def outlast_the_lease():
        assert post.update(leased_until=post.get().enqueued_at - timedelta(seconds=1))
        wait_until(lambda: post.get().pk not in outbox.due_ids(), "a renewal", seconds=10)

    reviewer.check(number)
    hub.during("POST", "/statuses/", outlast_the_lease)

    assert hub.status(number) == "success"


def test_a_job_that_lost_its_lease_posts_nothing(hub, forge, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)

    with after_first('FROM "reviewhub_pull"', lambda: PendingJob.objects.update(lease="another's")):
        hub.work()

    assert forge.gate_history(forge.head(number)) == ["pending"]


def test_a_blocker_stored_just_before_the_post_stops_the_success(hub, forge, reviewer, lead):
    number = hub.ready_pull()
    reviewer.check(number)

    with after_first('SET "status_is_known"', lambda: lead.report(number)):
        hub.work()

    assert forge.gate_history(forge.head(number)) == ["pending", "failure"]


def test_a_long_outage_is_made_good_by_one_poll_and_a_refusal_is_not_hammered(
    hub, forge, monkeypatch
):
    # As in a large repository, where the poll's turn to read these commits is far off.
    monkeypatch.setattr("reviewhub.sync.queries.MAX_UNSETTLED", 0)
    monkeypatch.setattr("reviewhub.sync.queries.MAX_IN_ROTATION", 0)
    heads = [forge.head(forge.open_pull()) for _ in range(3)]
    forge.fail_next("POST", "/statuses/", times=1000)
    hub.wait(seconds=0)
    hub.poll()
    for _ in range(9):
        hub.wait(minutes=5)
        hub.work()

    forge.requests.clear()
    hub.poll()
    assert sum(method == "POST" for method, _ in forge.requests) == 1

    forge.fake.server.failures.clear()
    hub.poll()
    assert [forge.gate_history(head) for head in heads] == [["success"]] * 3


def test_a_retry_does_not_wait_behind_a_backlog(hub, forge):
    failing = forge.open_pull()
    forge.fail_next("GET", f"/pulls/{failing}")
    hub.wait(seconds=0)
    hub.poll()
    enqueue.pull_read(hub.repository().pk, forge.open_pull())

    hub.wait(seconds=5)
    dispatch.run_next()

    assert [pull.number for pull in hub.repository().pulls.all()] == [failing]


def test_under_celery_a_verdict_goes_first_and_spent_messages_strand_nothing(
    hub, forge, reviewer, monkeypatch
):
    # An empty Redis that notes what it is sent.
    published = []
    monkeypatch.setattr(broker, "mark_taken", lambda job_id: None)
    monkeypatch.setattr(broker, "is_drained", lambda: True)
    monkeypatch.setattr(broker, "publish", published.append)
    number = hub.ready_pull()
    enqueue.pull_read(hub.repository().pk, forge.open_pull())
    earlier = PendingJob.objects.get(kind=outbox.Job.READ_PULL)
    reviewer.report(number)

    tasks.run_job(earlier.pk)

    assert forge.gate(forge.head(number)).state == "failure"
    assert published == [earlier.pk]


def after_first(sql_fragment, interruption):
    """Stands in for another process that gets its turn between two of the job's queries."""
    waiting = [interruption]

    def watch(execute, sql, *details):
        result = execute(sql, *details)
        if sql_fragment in sql and waiting:
            waiting.pop()()
        return result

    return connection.execute_wrapper(watch)
