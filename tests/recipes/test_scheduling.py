from datetime import UTC, datetime, timedelta

import pytest

from reviewhub.recipes.domain.addresses import address_fault
from reviewhub.recipes.domain.scheduling import JobFacts, JobState, RunnerFacts, plan

NOW = datetime(2026, 3, 2, 12, tzinfo=UTC)


def ago(minutes):
    return NOW - timedelta(minutes=minutes)


def job(id, state="offered", score=0, since=NOW, **facts):
    facts = {
        "needs_check": True,
        "runner_id": 1 if state in ("ready", "building") else None,
    } | facts
    return JobFacts(id, 7, JobState(state), since, risk=(0, score), **facts)


def runner(id=1, capacity=1, **facts):
    return RunnerFacts(id, capacity, **{"repositories": frozenset({7})} | facts)


def moves(jobs, runners):
    return [(move.job.id, move.state, move.runner_id) for move in plan(jobs, runners, now=NOW)]


def test_the_riskiest_that_need_a_check_fill_the_room_and_no_runner_gets_anothers_job():
    jobs = [
        job(1, score=10),
        job(2, score=90),
        job(3, score=50),
        job(4, needs_check=False, score=99),
    ]

    assert moves(jobs, [runner(1), runner(2)]) == [(2, "building", 1), (3, "building", 2)]


def test_start_displaces_the_least_risky_unused_one():
    jobs = [job(1, "ready", 90), job(2, "ready", 10), job(3, "waiting", is_requested=True)]

    assert moves(jobs, [runner(capacity=2)]) == [(2, "offered", None), (3, "building", 1)]


def test_equals_do_not_displace_each_other():
    assert moves([job(1, "ready", 50), job(2, score=50)], [runner()]) == []


@pytest.mark.parametrize(("waited", "expected"), [(9, []), (10, [(2, "unserved", None)])])
def test_a_visit_is_never_cut_short_and_a_start_does_not_wait_for_ever(waited, expected):
    visited = job(1, "ready", since=ago(200), used_at=ago(120), is_in_visit=True)

    assert moves([visited, job(2, "waiting", since=ago(waited))], [runner()]) == expected


def test_one_that_is_finished_with_gives_way_to_a_start():
    jobs = [job(1, "ready", since=ago(20), used_at=ago(6)), job(2, "waiting")]

    assert moves(jobs, [runner()]) == [(1, "stopped", None), (2, "building", 1)]


@pytest.mark.parametrize(
    ("facts", "stops"),
    [
        ({"used_at": ago(29)}, False),
        ({"used_at": ago(30)}, True),
        ({}, False),
        ({"needs_check": False}, True),
        ({"since": ago(24 * 60)}, True),
    ],
)
def test_an_idle_one_stops_and_is_not_started_again(facts, stops):
    idle = job(1, "ready", **{"since": ago(60)} | facts)

    assert moves([idle], [runner()]) == [(1, "stopped", None)] * stops


def test_a_build_that_never_ends_fails():
    assert moves([job(1, "building", since=ago(30))], [runner()]) == [(1, "failed", None)]


def test_the_server_takes_only_what_needs_no_engine():
    jobs = [job(1, needs_engine=False), job(2, "waiting")]

    assert moves(jobs, [runner(9, 5, is_server=True)]) == [
        (2, "unserved", None),
        (1, "building", 9),
    ]


@pytest.mark.parametrize(
    ("address", "base_url", "is_refused"),
    [
        ("http://*.localhost:8100", "http://localhost:8000", False),
        ("http://*.localhost:8100", "http://127.0.0.1:8000", False),
        ("https://*.previews.example.net", "https://hub.example.com", False),
        ("https://*.previews.co.uk", "https://hub.example.co.uk", False),
        ("https://*.previews.example.com", "https://hub.example.com", True),
        ("https://*.example.co.uk:8443", "https://example.co.uk", True),
        ("http://*.previews.hub", "http://hub", False),
        ("http://*.hub", "http://hub", True),
        ("https://previews.example.net", "https://hub.example.com", True),
        ("https://*.example.net@hub.example.com", "https://hub.example.com", True),
    ],
)
def test_an_address_must_be_a_wildcard_on_another_site(address, base_url, is_refused):
    assert bool(address_fault(address, base_url=base_url)) is is_refused
