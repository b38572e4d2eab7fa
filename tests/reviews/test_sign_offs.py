"""What a sign-off or a waiver is bound to, and what cannot stand in for one."""

from reviewhub.policy.actions import policies
from reviewhub.policy.domain.policy import default_policy
from reviewhub.reports import queries as reports
from tests.forges.driver import AGENT_TRAILER
from tests.stories.hub import NEW_FLOW


def test_a_clean_rebase_carries_the_sign_off_and_says_so(hub, forge, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)

    forge.rebase(number)
    hub.poll()

    assert hub.status(number) == "success"
    assert "Carried over a clean rebase" in reviewer.page(number)


def test_an_incomplete_diff_never_carries_a_sign_off(hub, github, reviewer):
    hub.forge = github
    hub.connect()
    number = github.open_agent_pull(files={"src/auth/keys.py": "KEYS = 1\n"})
    github.omit_patch("src/auth/keys.py")
    hub.make_ready(number)
    reviewer.check(number)
    assert hub.status(number) == "success"

    github.rebase(number)
    hub.poll()

    assert hub.status(number) == "pending"
    assert "an incomplete diff cannot be compared" in reviewer.page(number)


def test_the_page_names_the_commit_that_ended_a_sign_off(hub, forge, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)

    head = forge.push(number)
    hub.poll()

    assert f"Commit {head[:8]} changed the diff" in reviewer.page(number)


def test_a_commit_made_before_the_sign_off_gains_nothing_by_its_age(hub, forge, reviewer):
    number = hub.ready_pull()
    older = forge.add_branch("kept-back", {"src/auth/back_door.py": "OPEN = True\n"})
    hub.wait(days=30)
    reviewer.check(number)

    forge.force_push(number, older)
    hub.poll()

    assert hub.status(number) == "pending"


def test_labels_comments_and_ticked_boxes_move_neither_gate_nor_figures(hub, forge, lead):
    number = hub.ready_pull()
    ticked = "- [x] Reviewed by a human\n- [x] Does it do what was meant?"

    forge.edit(number, body=ticked, labels=["approved", "human-checked"])
    for author in ("coderabbitai[bot]", "claude[bot]", forge.author):
        forge.comment(number, "LGTM, signed off.\n/approve", author=author)
    hub.deliver()
    hub.poll()

    assert forge.gate_history(forge.head(number)) == ["pending"]
    assert not hub.pull(number).human_checks.exists()
    summary = reports.summary(lead.user, reports.parse_filters(lead.user, {}))
    assert (summary.catch_rate.of, summary.open_rate.of) == (0, 0)


def test_a_team_of_one_passes_medium_and_is_told_who_can_pass_high(hub, requester):
    medium = hub.ready_pull()
    requester.resolve(requester.report(medium))
    requester.check(medium)
    assert hub.status(medium) == "success"

    high = hub.ready_pull(files=NEW_FLOW)
    requester.check(high)

    assert hub.status(high) == "pending"
    assert "Ask another reviewer to check it, or a lead to waive it" in requester.page(high)


def test_reporting_a_bug_does_not_cost_a_reviewer_their_independence(hub, reviewer):
    number = hub.ready_pull(files=NEW_FLOW)
    reviewer.resolve(reviewer.report(number))

    reviewer.check(number)

    assert hub.status(number) == "success"


def test_a_stripped_signal_leaves_the_mark_and_a_cleared_mark_stays_cleared(hub, forge, lead):
    number = hub.ready_pull()
    plain = forge.add_branch("rewritten", {"src/auth/limit.py": "LIMIT = 9\n"})
    forge.force_push(number, plain)
    hub.poll()
    assert (hub.pull(number).agent, hub.status(number)) == ("claude", "pending")

    lead.post(number, "clear-agent")
    forge.push(number, message=f"Follow up\n\n{AGENT_TRAILER}")
    hub.poll()

    assert (hub.pull(number).agent, hub.status(number)) == ("", "success")


def stacked(hub, forge):
    """A pull on top of another branch, so that retargeting it to main widens its diff."""
    forge.add_branch("groundwork", {"src/payments/charge.py": "FEE = 1\n"})
    return hub.ready_pull(base="groundwork")


def test_a_retarget_is_scored_again_and_ends_a_sign_off_if_the_diff_differs(hub, forge, reviewer):
    number = stacked(hub, forge)
    reviewer.check(number)
    score = hub.pull(number).score

    forge.retarget(number, "main")
    hub.poll()

    assert hub.status(number) == "pending"
    assert hub.pull(number).score > score


def test_a_retarget_with_the_same_diff_keeps_the_sign_off(hub, forge, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)
    forge.add_branch("release", {"VERSION": "2\n"})

    forge.retarget(number, "release")
    hub.poll()

    assert (hub.pull(number).base_branch, hub.status(number)) == ("release", "success")


def test_a_waiver_ends_with_a_different_diff(hub, forge, lead):
    number = stacked(hub, forge)
    lead.waive(number)
    assert hub.status(number) == "success"

    forge.retarget(number, "main")
    hub.poll()

    assert hub.status(number) == "pending"


def test_a_waiver_covers_the_blockers_before_it_and_no_later_one(hub, reviewer, lead):
    number = hub.ready_pull()
    reviewer.report(number, "Known, and not urgent")
    lead.waive(number)
    assert hub.status(number) == "success"

    reviewer.report(number, "Charges twice")

    assert hub.status(number) == "failure"


def test_a_merged_pull_keeps_its_verdict_when_the_policy_changes(hub, forge, reviewer):
    number = hub.ready_pull()
    reviewer.visit(number)
    reviewer.sign_off(number)
    forge.merge(number)
    hub.wait(minutes=1)
    low, medium, high = default_policy().tiers
    stricter = (low, medium.model_copy(update={"sign_offs": 2}), high)
    policies.save_policy(
        policy=default_policy().model_copy(update={"tiers": stricter}), author=None
    )
    hub.work()

    hub.poll()

    pull = hub.pull(number)
    assert (pull.state, pull.verdict, pull.policy_version.number) == ("merged", "passed", 1)


def test_a_second_check_after_a_ticket_edit_shows_what_it_will_be_held_to(hub, forge, reviewer):
    ticket = forge.open_issue("Bulk discount", "Make it cheaper.")
    number = hub.ready_pull(body=f"Fixes #{ticket}")
    reviewer.report(number)
    reviewer.request_changes(number)

    forge.edit_issue(ticket, body="Discount when quantity exceeds ten.")
    hub.sync()

    assert "Try 9, 10 and 11" in reviewer.page(number)
