"""Closing a gate never waits behind another repository."""

import threading

import pytest

from reviewhub.core.actions import outbox
from reviewhub.core.actions.outbox import Job
from tests.forges.fake import FakeDriver, FakeForge
from tests.forges.gitea_layer import GiteaLayer
from tests.installation import wait_until

pytestmark = pytest.mark.postgres


@pytest.fixture
def slow_forge():
    fake = FakeForge(GiteaLayer)
    yield FakeDriver(fake)
    fake.stop()


def enqueue(job, repository, count=1):
    for key in range(count):
        outbox.enqueue(job, f"{repository.pk}:{key}", repository_id=repository.pk)


def starved(besides=()):
    return {(job.kind, job.repository_id) for job in outbox.starved(besides=besides)}


def test_only_what_waits_behind_other_work_gets_a_spare_worker(hub, slow_forge):
    healthy, slow = hub.repository(), hub.connect(slow_forge)
    hub.wait(seconds=0)
    enqueue(Job.READ_PULL, slow, 10)
    hub.wait(seconds=2)
    assert starved() == set(), "the regular workers are idle or dead"

    for job_id in outbox.due_ids(most=3):
        outbox.take(job_id)
    for job in (Job.POST_STATUS, Job.READ_PULL):
        enqueue(job, healthy, 2)
    enqueue(Job.POST_STATUS, slow)
    assert starved() == set(), "a regular worker may be about to take them"

    hub.wait(seconds=2)
    assert starved() == {
        (Job.POST_STATUS, healthy.pk),
        (Job.READ_PULL, healthy.pk),
        (Job.POST_STATUS, slow.pk),
    }
    assert starved(besides=outbox.starved(besides=())) == set()


def test_many_slow_repositories_leave_another_forge_its_spare_workers(hub, slow_forge):
    healthy = hub.repository()
    slow = [hub.connect(FakeDriver(slow_forge.fake)) for _ in range(10)]
    hub.wait(seconds=0)
    for repository in slow:
        enqueue(Job.POST_STATUS, repository)
    outbox.take(outbox.due_ids()[0])
    hub.wait(seconds=2)
    in_hand = outbox.starved(besides=())

    enqueue(Job.POST_STATUS, healthy)
    hub.wait(seconds=2)

    assert len(in_hand) == 8
    assert starved(besides=in_hand) == {(Job.POST_STATUS, healthy.pk)}


@pytest.mark.parametrize("postgres", [False, True], ids=["embedded", "celery"])
def test_a_gate_closes_while_every_worker_waits_for_another_forge(
    install, forge, slow_forge, postgres
):
    hub = install(postgres=postgres)
    number = forge.open_pull(files={"auth/login.py": "ALLOW = True\n"})
    for each in (forge, slow_forge):
        where = (each.kind, each.path, "--url", each.web_url)
        assert not hub.run("connect", *where, "--token-stdin", stdin=each.token).returncode
    assert forge.gate(forge.head(number)).state == "success"
    held, ending, answer = [], threading.Event(), slow_forge.fake.server.answer

    def hold_reads_of_pulls(request):
        if "/pulls/" in request.path:
            held.append(request.path)
            ending.wait(120)
        return answer(request)

    for _ in range(30):
        slow_forge.open_pull()
    slow_forge.fake.server.answer = hold_reads_of_pulls
    hub.serve()
    if postgres:
        hub.worker(concurrency=3)
        hub.beat()
    try:
        wait_until(lambda: len(held) >= 3, "every worker to be held")
        forge.edit(number, labels=["ai-generated"])

        wait_until(lambda: forge.gate(forge.head(number)).state == "pending", "the gate to close")
        # A worker whose call had timed out would have been free, and made a fourth call by now.
        assert len(held) == 3
    finally:
        ending.set()
