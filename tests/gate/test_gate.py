"""What opens and closes the gate, from the reviewer's action to the forge's status."""

import pytest

from reviewhub.config import clock
from reviewhub.gate.actions import gate
from reviewhub.models import PolicyVersion
from reviewhub.reports import queries as reports
from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.domain.statistics import Rate
from tests.stories.hub import NEW_FLOW


def figures(person):
    return reports.summary(person.user, reports.parse_filters(person.user, {}))


def test_a_push_closes_the_gate_again(hub, forge, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)
    assert hub.status(number) == "success"

    forge.push(number)
    hub.poll()

    assert hub.status(number) == "pending"


def test_a_blocker_outlives_a_push_and_a_sign_off(hub, forge, reviewer):
    number = hub.ready_pull()
    finding = reviewer.report(number)
    forge.push(number)
    hub.make_ready(number)
    reviewer.check(number)
    assert hub.status(number) == "failure"

    reviewer.resolve(finding, "fixed")

    assert hub.status(number) == "success"


@pytest.mark.parametrize(
    ("deed", "status"), [("report", "failure"), ("check", "success"), ("waive", "success")]
)
def test_a_worker_whose_clock_is_behind_misses_nothing(hub, lead, deed, status):
    number = hub.ready_pull()
    behind = clock.now()
    hub.wait(seconds=30)
    getattr(lead, deed)(number)

    with clock.fixed_at(behind):
        gate.reevaluate(pull=hub.pull(number))

    assert hub.status(number) == status


def test_a_high_pull_needs_someone_else_to_stay_in_the_environment(hub, reviewer, requester):
    number = hub.ready_pull(title="Add gift cards", files=NEW_FLOW)
    assert hub.pull(number).tier == "high"

    requester.check(number)
    assert hub.status(number) == "pending"
    reviewer.visit(number, stay=19)
    reviewer.sign_off(number)
    assert hub.status(number) == "pending"

    reviewer.visit(number, stay=1)
    reviewer.sign_off(number)
    assert hub.status(number) == "success"


def test_time_away_is_believed_only_as_far_as_the_servers_clock(hub, reviewer):
    number = hub.ready_pull(title="Add gift cards", files=NEW_FLOW)
    reviewer.visit(number)
    hub.wait(seconds=5)

    reviewer.post(number, "time", focus=0, away=3600)
    reviewer.sign_off(number)

    assert hub.status(number) == "pending"
    assert hub.pull(number).human_checks.get().seconds < 20


def test_a_request_for_changes_withdraws_the_same_reviewers_sign_off(hub, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)
    finding = reviewer.report(number)
    reviewer.request_changes(number)

    reviewer.resolve(finding, "dismissed", reason="I misread the ticket")

    assert hub.status(number) == "pending"


def test_a_policy_that_cannot_be_read_is_an_error_and_never_a_pass(hub, forge):
    PolicyVersion.objects.create(number=2, document={"tiers": "none"})

    number = hub.ready_pull()

    assert hub.status(number) == "error"


def test_a_pull_keeps_the_verdict_that_it_merged_with(hub, forge, reviewer):
    number = hub.ready_pull()
    reviewer.visit(number)
    reviewer.sign_off(number)
    forge.merge(number)

    hub.poll()

    pull = hub.pull(number)
    assert (pull.state, pull.verdict, pull.outcome) == ("merged", "passed", "visited")


def test_a_sign_off_after_an_unnoticed_merge_is_still_a_bypass(hub, forge, reviewer):
    number = hub.ready_pull()
    forge.merge(number)
    hub.wait(minutes=1)
    reviewer.check(number)

    hub.poll()

    pull = hub.pull(number)
    assert (pull.verdict, pull.outcome) == ("waiting", "bypassed")
    hub.wait(days=31)
    assert figures(reviewer).counts[Figure.MERGES]["bypassed"] == 1
    assert figures(reviewer).escape_rate() == Rate(0, 1)


def test_a_pull_opened_and_merged_between_polls_is_a_bypass(hub, forge):
    number = forge.open_agent_pull()
    forge.merge(number)

    hub.poll()

    assert (hub.pull(number).agent, hub.pull(number).outcome) == ("claude", "bypassed")


def test_a_suite_is_followed_after_a_push_while_a_finding_rests_on_it(hub, forge, reviewer):
    number = forge.open_agent_pull()
    old_head = forge.head(number)
    forge.set_status(old_head, "ci/tests", "pending")
    hub.poll()
    finding = reviewer.report(number)
    forge.push(number)
    hub.poll()
    assert (figures(reviewer).catches, figures(reviewer).findings_not_green) == (0, 1)

    forge.set_status(old_head, "ci/tests", "success")
    hub.poll()

    assert finding.revision.commit.suite == "green"
    found = figures(reviewer)
    assert (found.catches, found.findings_not_green, found.catch_rate) == (1, 0, Rate(1, 1))
