"""A merge queue's own commit gets its members' verdict, with no second visit."""

import pytest


@pytest.fixture
def forge(github):
    return github


def signed(hub, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)
    hub.work()
    return number


@pytest.mark.parametrize("learn", ["deliver", "poll"])
@pytest.mark.slow
def test_the_queues_commit_passes_on_its_members_sign_off(hub, forge, reviewer, learn):
    group = forge.enqueue(signed(hub, reviewer))

    getattr(hub, learn)()
    hub.work()

    assert forge.gate_history(group) == ["success"]


@pytest.mark.slow
def test_a_blocker_on_a_pull_ahead_holds_every_commit_that_contains_it(hub, forge, reviewer):
    first, second, third = (signed(hub, reviewer) for _ in range(3))
    groups = [forge.enqueue(number) for number in (first, second, third)]
    hub.poll()

    reviewer.report(second)
    hub.work()

    assert [forge.gate(sha).state for sha in groups] == ["success", "failure", "failure"]


@pytest.mark.slow
def test_a_verdict_on_an_older_head_does_not_pass_the_queues_commit(hub, forge, reviewer):
    number = signed(hub, reviewer)
    forge.push(number)
    group = forge.enqueue(number)

    hub.poll()

    assert set(forge.gate_history(group)) == {"pending"}


@pytest.mark.slow
def test_a_commit_that_left_the_queue_gets_nothing_more(hub, forge, reviewer):
    number = signed(hub, reviewer)
    group = forge.enqueue(number)
    hub.poll()
    forge.dequeue(number)
    hub.poll()

    reviewer.report(number)
    hub.work()

    assert forge.gate_history(group) == ["success"]


@pytest.mark.slow
def test_a_file_list_past_the_cap_is_high_and_says_so(hub, forge):
    number = forge.open_agent_pull(files={f"docs/page_{n}.md": "Text.\n" for n in range(3001)})

    hub.poll()

    pull = hub.pull(number)
    assert pull.tier == "high"
    assert any("cut" in reason["text"] for reason in pull.reasons)


def test_a_file_renamed_out_of_a_sensitive_path_matches_on_both_and_counts_once(hub, forge):
    text = "".join(f"line_{n} = {n}\n" for n in range(20))
    forge.add_branch("main", {"src/auth/session.py": text})
    number = forge.open_agent_pull(files={"src/auth/session.py": None, "src/misc/s.py": text})

    hub.poll()

    pull = hub.pull(number)
    assert (len(pull.current.files), pull.tier) == (1, "medium")
