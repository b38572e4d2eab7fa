"""The forge ends up showing the verdict, and is told only when it does not."""

import pytest

from reviewhub.core.actions import outbox
from reviewhub.core.domain.forge_facts import GATE_CONTEXT
from reviewhub.models import PendingJob


def test_a_failed_post_is_retried_until_it_lands(hub, forge, reviewer):
    number = hub.ready_pull()
    forge.fail_next("POST", "/statuses/", times=3)
    reviewer.check(number)

    assert hub.status(number) == "pending"
    assert "500" in PendingJob.objects.get().last_error

    for _ in range(3):
        hub.wait(minutes=1)
        hub.work()
    assert forge.gate_history(forge.head(number)) == ["pending", "success"]
    assert not PendingJob.objects.exists()


def test_a_persons_pull_gets_a_success_with_the_reason(hub, forge):
    number = forge.open_pull(files={"src/auth/login.py": "LIMIT = 3\n"})

    hub.poll()

    gate = forge.gate(forge.head(number))
    assert gate.state == "success"
    assert "not agent work" in gate.description


@pytest.mark.parametrize(("draw", "state"), [(0.5, "success"), (0.05, "pending")])
@pytest.mark.slow
def test_a_low_pull_needs_no_check_unless_it_is_drawn(hub, forge, draw, state):
    number = hub.ready_pull(title="Reword the guide", files={"docs/guide.md": "Hello.\n"})
    hub.repository().pulls.update(draw=draw)
    forge.edit(number, body="Rewords the guide's first line.")

    hub.poll()

    assert hub.pull(number).tier == "low"
    assert hub.status(number) == state


@pytest.mark.slow
def test_a_busy_bot_and_our_own_echo_cause_no_new_status(hub, forge):
    number = hub.ready_pull()
    for edit in range(1000):
        forge.comment(number, f"Coverage report {edit}")

    hub.deliver()
    hub.work()
    hub.deliver()
    hub.poll()

    assert forge.gate_history(forge.head(number)) == ["pending"]
    assert hub.webhooks() == []


@pytest.mark.slow
def test_two_pulls_on_one_commit_get_the_strictest_verdict(hub, forge, reviewer):
    first = hub.ready_pull()
    second = forge.open_pull_on(forge.head(first))
    hub.make_ready(second)

    reviewer.check(first)
    assert hub.status(first) == "pending"
    assert forge.gate(forge.head(first)).url == hub.pull(second).page_url

    reviewer.check(second)
    assert hub.status(first) == "success"

    reviewer.report(first)
    assert hub.status(second) == "failure"


def test_a_success_that_timed_out_is_read_back_and_corrected(hub, forge, reviewer, lead):
    number = hub.ready_pull()
    finding = reviewer.report(number)
    reviewer.check(number)
    assert hub.status(number) == "failure"
    forge.fail_next("POST", "/statuses/", after_applying=True)
    reviewer.resolve(finding)
    assert hub.status(number) == "success"

    # The very status that we last knew the forge to show is enqueued again.
    lead.report(number, title=finding.title)

    assert hub.status(number) == "failure"


def test_a_write_that_landed_unanswered_is_not_sent_twice(hub, forge, reviewer):
    number = hub.ready_pull()
    forge.fail_next("POST", "/statuses/", after_applying=True)
    reviewer.check(number)
    hub.work()

    hub.wait(minutes=1)
    hub.work()

    assert forge.gate_history(forge.head(number)) == ["pending", "success"]


@pytest.mark.django_db(transaction=True)
def test_a_pull_that_joins_a_commit_mid_post_holds_it_until_it_closes(hub, forge, reviewer):
    first = hub.ready_pull()
    head = forge.head(first)
    twins = []

    def open_twin():
        twins.append(forge.open_pull_on(head))
        hub.poll()

    hub.during("POST", "/statuses/", open_twin)
    reviewer.check(first)
    hub.work()
    assert forge.gate_history(head) == ["pending", "success", "pending"]

    forge.close(twins[0])
    hub.poll()
    assert hub.status(first) == "success"


@pytest.mark.django_db(transaction=True)
def test_a_post_that_outlives_its_lease_is_read_back(hub, forge, reviewer):
    number = hub.ready_pull()
    head = forge.head(number)

    def overtake():
        PendingJob.objects.update(leased_until=None)
        reviewer.report(number)
        hub.work()
        # The slow success lands after the failure.
        forge.set_status(head, GATE_CONTEXT, "success")

    reviewer.visit(number)
    reviewer.sign_off(number)
    hub.during("POST", "/statuses/", overtake)
    hub.work()

    assert forge.gate_history(head)[-3:] == ["failure", "success", "failure"]


@pytest.mark.parametrize("by", ["deliver", "poll"])
@pytest.mark.slow
def test_a_success_that_someone_else_wrote_is_put_right(hub, forge, by):
    number = hub.ready_pull()
    forge.set_status(forge.head(number), GATE_CONTEXT, "success")

    getattr(hub, by)()

    assert hub.status(number) == "pending"


def test_work_whose_worker_died_is_taken_again_after_the_lease(hub, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)
    for job_id in outbox.due_ids():
        assert outbox.take(job_id)
    assert hub.status(number) == "pending"

    hub.wait(seconds=outbox.LEASE_SECONDS + 1)

    assert hub.status(number) == "success"
