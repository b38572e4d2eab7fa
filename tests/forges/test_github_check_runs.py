"""A commit keeps the check runs of every workflow run. Which of them still count."""

import pytest

from tests.forges.state import now


@pytest.fixture
def forge(github):
    github.make_private()
    return github


@pytest.fixture
def number(forge):
    return forge.open_agent_pull()


@pytest.fixture
def end(forge, number):
    def end_job(name, conclusion, workflow="CI", **details):
        sha = forge.head(number)
        forge.set_check_run(sha, name, "completed", conclusion, workflow=workflow, **details)

    return end_job


def suite(hub, number):
    hub.sync()
    return hub.pull(number).suite


@pytest.mark.parametrize("lacking", [{}, {"actions": None}, {"checks": None}], ids=str)
@pytest.mark.parametrize("conclusion", ["failure", "timed_out", "cancelled"])
def test_the_last_run_of_a_workflow_decides(hub, forge, number, end, conclusion, lacking):
    forge.set_permissions(**lacking)
    end("test", conclusion)
    assert suite(hub, number) == "red"

    hub.wait(minutes=5)
    forge.set_check_run(forge.head(number), "test", "in_progress", workflow="CI", run_number=2)
    assert suite(hub, number) == "pending"
    end("test", "success", run_number=2)
    assert suite(hub, number) == "green"

    hub.wait(minutes=5)
    end("test", "failure", run_number=3)
    assert suite(hub, number) == "red"


def test_a_cancelled_job_goes_with_its_run_though_the_next_has_none_of_its_name(hub, number, end):
    end("test (${{ matrix.os }})", "cancelled")
    end("test (linux)", "success", run_number=2)

    assert suite(hub, number) == "green"


@pytest.mark.parametrize(
    "other", [{"workflow": "Frontend"}, {"event": "push"}, {"app": "circleci-checks"}], ids=str
)
def test_a_pass_of_the_same_name_elsewhere_hides_no_failure(hub, number, end, other):
    end("test", "failure")
    hub.wait(minutes=5)
    end("test", "success", **other)

    assert suite(hub, number) == "red"


def test_where_workflows_cannot_be_read_those_that_overlapped_both_count(hub, forge, number, end):
    forge.set_permissions(actions=None)
    began = now()
    end("install", "success", "Frontend")
    hub.wait(minutes=1)
    end("test", "failure", started_at=began)
    hub.wait(minutes=1)
    end("test", "success", "Frontend")

    assert suite(hub, number) == "red"


def test_a_later_run_that_skips_the_job_hides_no_failure(hub, number, end):
    end("test", "failure")
    hub.wait(minutes=5)
    end("test", "skipped", run_number=2)
    end("build", "success", run_number=2)

    assert suite(hub, number) == "red"


def test_codeql_alone_is_no_suite(hub, number, end):
    end("Analyze (python)", "success", "CodeQL")
    end("CodeQL", "success", app="github-advanced-security")

    assert suite(hub, number) == "none"


@pytest.mark.parametrize(("name", "expected"), [("deploy", "green"), ("e2e", "pending")])
def test_only_tests_that_wait_for_approval_hold_the_suite(hub, forge, number, end, name, expected):
    end("test", "success")
    forge.set_check_run(forge.head(number), name, "waiting")

    assert suite(hub, number) == expected
