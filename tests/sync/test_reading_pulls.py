"""Whatever the forge's events do, the pull ends up as the API has it."""

import random

import pytest

from reviewhub.models import Mode, PendingJob, Pull
from tests.stories.hub import NEW_FLOW


def hear(hub):
    hub.deliver()
    hub.work()


@pytest.mark.parametrize("learn", [hear, lambda hub: hub.poll()], ids=["webhook", "poll"])
def test_an_agents_pull_is_detected_scored_and_held(hub, forge, learn):
    number = forge.open_agent_pull(title="Shorten sessions")

    learn(hub)

    pull = hub.pull(number)
    assert (pull.agent, pull.requester, pull.tier) == ("claude", forge.author, "medium")
    assert pull.reasons
    gate = forge.gate(forge.head(number))
    assert (gate.state, gate.url) == ("pending", f"http://127.0.0.1:8000/pulls/{pull.pk}/")
    assert "1 sign-off" in gate.description


def test_a_commit_that_the_api_does_not_show_yet_gets_no_success(hub, forge, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)
    assert hub.status(number) == "success"
    forge.lag_head(number)
    new_head = forge.push(number)

    hear(hub)
    assert forge.gate(new_head) is None

    forge.catch_up()
    hub.wait(seconds=30)
    hub.work()
    assert forge.gate_history(new_head) == ["pending"]


def test_after_two_minutes_the_api_is_believed(hub, forge):
    number = hub.ready_pull()
    old_head = forge.head(number)
    forge.lag_head(number)
    forge.push(number)
    hear(hub)

    hub.wait(seconds=100)
    hub.work()
    assert PendingJob.objects.exists()
    hub.wait(seconds=30)
    hub.work()

    assert not PendingJob.objects.exists()
    assert hub.pull(number).head_sha == old_head


def test_a_diff_that_lags_its_head_never_carries_a_sign_off(hub, forge, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)
    forge.lag_diff(number)
    new_head = forge.push(number)

    hear(hub)
    forge.catch_up()
    hub.wait(seconds=30)
    hub.work()

    assert forge.gate_history(new_head) == ["pending"]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_late_repeated_shuffled_or_lost_events_give_the_same_state(hub, forge, seed):
    kept = forge.open_agent_pull()
    forge.push(kept)
    forge.edit(kept, title="Shorten sessions to an hour")
    head = forge.push(kept)
    forge.set_status(head, "ci/tests", "pending")
    forge.set_status(head, "ci/tests", "success")
    closed = forge.open_agent_pull()
    forge.close(closed)
    chance = random.Random(seed)
    events = hub.webhooks()

    for event in chance.choices(events, k=seed * len(events) // 2):
        hub.deliver([event])
        hub.work()
    hub.poll()

    pull = hub.pull(kept)
    assert (pull.title, pull.head_sha) == ("Shorten sessions to an hour", head)
    assert (pull.suite, len(pull.current.files)) == ("green", 3)
    assert forge.gate_history(head) == ["pending"]
    assert hub.pull(closed).state == "closed"


def test_a_force_push_back_before_the_push_is_read_keeps_the_sign_off(hub, forge, reviewer):
    number = hub.ready_pull(files={"src/auth/a.py": "A = 1\n"})
    first = forge.head(number)
    reviewer.check(number)
    forge.push(number, {"src/auth/b.py": "B = 1\n"})
    forge.force_push(number, first)

    hear(hub)
    hub.wait(minutes=3)

    assert hub.status(number) == "success"
    assert [file.path for file in hub.pull(number).current.file_changes] == ["src/auth/a.py"]


def test_a_force_push_back_while_the_diff_is_read_leaves_none_of_its_files(hub, forge, reviewer):
    number = hub.ready_pull(files={"src/auth/a.py": "A = 1\n"})
    first = forge.head(number)
    reviewer.check(number)
    second = forge.push(number, {"src/auth/b.py": "B = 1\n"})
    hub.during("GET", f"/pulls/{number}", lambda: forge.force_push(number, first))

    hear(hub)
    hub.wait(minutes=3)

    assert hub.status(number) == "success"
    assert [file.path for file in hub.pull(number).current.file_changes] == ["src/auth/a.py"]
    assert "success" not in forge.gate_history(second)


@pytest.mark.django_db(transaction=True)
def test_an_event_that_arrives_mid_job_is_not_lost(hub, forge):
    number = hub.ready_pull()
    hub.webhooks()

    def edit_again():
        forge.edit(number, title="The last title")
        hub.deliver()
        hub.work()

    forge.edit(number, title="The title in between")
    hub.during("GET", f"/pulls/{number}", edit_again)
    hear(hub)

    assert hub.pull(number).title == "The last title"


def test_a_forge_that_is_down_loses_nothing_and_opens_nothing(hub, forge, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)
    hub.work()
    new_head = forge.push(number)
    forge.down = True

    hear(hub)
    hub.poll()
    assert forge.gate(new_head) is None
    assert hub.pull(number).current.files

    forge.down = False
    hub.wait(minutes=5)
    hub.work()
    assert forge.gate_history(new_head) == ["pending"]


def test_a_diff_that_cannot_be_read_is_an_error_until_it_can(hub, forge):
    number = forge.open_pull()
    forge.fail_next("GET", ".diff")
    hub.wait(seconds=0)

    hub.poll()
    assert hub.status(number) == "error"

    hub.wait(seconds=5)
    assert hub.status(number) == "success"


def test_a_repository_in_observe_mode_gets_no_writes(new_hub, forge):
    number = forge.open_agent_pull(files=NEW_FLOW)

    new_hub.connect(mode=Mode.OBSERVE)
    new_hub.sync()

    assert new_hub.pull(number).verdict == "waiting"
    assert {method for method, _ in forge.requests} == {"GET"}


def test_pulls_that_ended_before_connecting_are_left_alone(new_hub, forge):
    forge.merge(forge.open_agent_pull())
    new_hub.wait(minutes=1)

    new_hub.connect()
    hear(new_hub)

    assert not Pull.objects.exists()


def test_a_ticket_is_read_and_its_edits_followed(hub, forge):
    ticket = forge.open_issue("Bulk discount", "Above ten items.")
    number = hub.ready_pull(body=f"Fixes #{ticket}")
    forge.edit_issue(ticket, body="Above twelve items.")

    hear(hub)

    assert [each.body for each in hub.pull(number).tickets.all()] == ["Above twelve items."]


def test_an_unreadable_ticket_is_a_link_and_no_error(hub, forge):
    number = hub.ready_pull(body="Fixes #999")

    assert [each.is_read for each in hub.pull(number).tickets.all()] == [False]
    assert hub.status(number) == "pending"
    assert not PendingJob.objects.exists()


def test_a_pull_deleted_on_the_forge_is_closed(hub, forge):
    number = hub.ready_pull()
    del forge.repository.items[number]

    hub.poll()

    assert hub.pull(number).state == "closed"
    hub.wait(minutes=1)
    hub.work()
    assert not PendingJob.objects.exists()
