"""Many repositories on one connection take turns at polling, where their webhooks work."""

import pytest


@pytest.fixture
def forge(github):
    return github


@pytest.fixture
def many(hub, forge, settings):
    """Twenty in all, so a turn comes every second cycle."""
    settings.POLL_SECONDS = 30
    others = [forge.add_repository() for _ in range(19)]
    for other in others:
        hub.connect(other)
    return others


def is_polled_next_cycle(hub, on):
    hub.wait(seconds=31)
    before = hub.repository(on).polled_at
    hub.poll()
    return hub.repository(on).polled_at != before


def send_an_event(hub, forge):
    number = forge.open_agent_pull()
    hub.deliver()
    hub.work()
    return number


def test_a_few_repositories_are_polled_every_cycle(hub, forge):
    send_an_event(hub, forge)

    assert [is_polled_next_cycle(hub, forge) for _ in range(2)] == [True, True]


@pytest.mark.slow
def test_polling_slows_where_events_arrive_until_one_is_lost(hub, forge, many):
    number = send_an_event(hub, forge)

    assert [is_polled_next_cycle(hub, forge) for _ in range(4)] == [False, True, False, True]
    assert is_polled_next_cycle(hub, many[0])

    forge.push(number)
    assert is_polled_next_cycle(hub, forge)
    assert hub.status(number) == "pending"
    assert [is_polled_next_cycle(hub, forge) for _ in range(2)] == [True, True]
