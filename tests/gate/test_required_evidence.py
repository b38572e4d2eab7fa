"""Uploaded evidence at the gate and on the checklist."""

import json
from datetime import timedelta

import pytest

from reviewhub.config import clock
from reviewhub.gate.domain.comments import comment_text
from reviewhub.gate.queries.batch import summary_of
from reviewhub.models import PolicyVersion, Pull
from reviewhub.policy.actions.policies import save_policy
from reviewhub.policy.domain.edits import edited
from reviewhub.policy.domain.policy import default_policy
from reviewhub.policy.queries import moves, policies

PATH = "src/auth/limit.js"
FILES = {PATH: "const a = 1;\nconst b = 2;\n"}
GREEN = b'<testsuite name="s" tests="1"><testcase classname="c" name="t"/></testsuite>'


def stryker(*statuses):
    place = {"start": {"line": 2, "column": 1}, "end": {"line": 2, "column": 9}}
    mutants = [
        {"id": str(n), "mutatorName": f"Sample{n}", "status": status, "location": place}
        for n, status in enumerate(statuses)
    ]
    file = {"language": "javascript", "source": "", "mutants": mutants}
    lenient = {"high": 1, "low": 0}
    return json.dumps({"schemaVersion": "1", "thresholds": lenient, "files": {PATH: file}}).encode()


def with_terms(**by_tier):
    tiers = [dict(tier) | by_tier.get(tier.name, {}) for tier in default_policy().tiers]
    return edited(default_policy(), "", tiers=tiers)


@pytest.mark.slow
def test_a_required_score_holds_then_blocks_then_passes(hub, forge, reviewer):
    save_policy(policy=with_terms(medium={"evidence": ["mutation"]}), author=None)
    number = hub.ready_pull(files=FILES)
    assert hub.pull(number).stage == "ready"
    reviewer.check(number)
    assert (hub.status(number), hub.pull(number).stage) == ("pending", "agent")
    assert hub.pull(number).verdict_reason == "Waiting for a mutation report"

    hub.upload(number, "mutation.json", stryker("Killed", "Survived"))
    pull = hub.pull(number)
    assert (hub.status(number), pull.stage, pull.mutation) == ("failure", "agent", "weak")
    assert pull.verdict_reason == "Mutation score is 50% on changed lines: needs 80%"

    lower = with_terms(medium={"evidence": ["mutation"], "mutation_threshold": 50})
    assert [move.after.verdict for move in moves.under(lower, {}).moves] == ["passed"]
    save_policy(policy=lower, author=None)
    assert (hub.status(number), hub.pull(number).mutation) == ("success", "strong")

    forge.merge(number)
    hub.sync()
    hub.upload(number, "mutation.json", stryker("Survived"))
    assert (hub.pull(number).verdict, hub.pull(number).mutation) == ("passed", "strong")


def test_a_cargo_mutants_run_that_stopped_early_is_not_a_score(hub):
    save_policy(policy=with_terms(medium={"evidence": ["mutation"]}), author=None)
    number = hub.ready_pull(files=FILES)
    caught = {"scenario": {"Mutant": {"file": PATH}}, "summary": "CaughtMutant"}
    broken = {"scenario": "Baseline", "summary": "Failure"}

    def strength_after(name, outcome, end_time="2026-01-31T12:00:00Z"):
        hub.upload(number, name, json.dumps({"outcomes": [outcome], "end_time": end_time}).encode())
        return hub.pull(number).mutation

    assert strength_after("shard-1.json", caught, end_time=None) == ""
    assert hub.pull(number).verdict_reason.endswith("The mutation run did not finish.")
    assert strength_after("shard-1.json", caught) == "strong"
    assert strength_after("shard-2.json", broken) == ""


def test_a_drawn_pull_needs_the_evidence_of_the_tier_it_is_drawn_into(hub):
    number = hub.ready_pull(files={"src/sum.py": "a = 1\n"})
    Pull.objects.update(draw=0.5)
    for rate, reason in ((0, "No check needed: low risk"), (1, "Waiting for a test report")):
        policy = with_terms(low={"sample_rate": rate}, medium={"evidence": ["tests"]})
        save_policy(policy=policy, author=None)
        hub.work()
        assert hub.pull(number).verdict_reason == reason


def test_a_pull_that_edits_its_ci_cannot_pass_itself(hub, reviewer):
    tiers = [{"name": "any", "min_score": 0, "evidence": ["tests"]}]
    save_policy(policy=edited(default_policy(), "", tiers=tiers, rules=()), author=None)
    number = hub.ready_pull(files={".github/workflows/ci.yml": "on: push\n"})

    hub.upload(number, "junit.xml", GREEN)
    assert (hub.status(number), hub.pull(number).stage) == ("pending", "ready")

    reviewer.check(number)
    assert hub.status(number) == "success"


def test_late_survivors_are_shown_beside_a_check_and_asked_in_the_next(hub, reviewer, lead):
    number = hub.ready_pull(files=FILES)
    reviewer.visit(number)
    answers = reviewer.answers(number)

    hub.upload(number, "mutation.json", stryker("Survived"))

    page = reviewer.page(number)
    assert "Evidence came in after you started" in page
    assert "1 surviving mutant on line 2" in page
    assert reviewer.answers(number) == answers
    lead.visit(number)
    assert "Evidence came in after you started" not in lead.page(number)
    asked = hub.pull(number).human_checks.get(reviewer=lead.user).items
    assert asked.get(text__contains=PATH).required


def test_a_policy_stored_without_the_keys_requires_nothing(hub):
    document = default_policy().model_dump(mode="json")
    for tier in document["tiers"]:
        del tier["evidence"], tier["mutation_threshold"]
    PolicyVersion.objects.create(number=99, document=document)

    assert [tier.evidence for tier in policies.in_force().tiers] == [(), (), ()]


@pytest.mark.parametrize("is_read_before", [True, False])
@pytest.mark.slow
def test_evidence_sent_between_a_merge_and_our_hearing_of_it_is_left_out(
    hub, forge, is_read_before
):
    tiers = [{"name": "any", "min_score": 0, "evidence": ["mutation"]}]
    save_policy(policy=edited(default_policy(), "", tiers=tiers, rules=()), author=None)
    number = forge.open_agent_pull(files=FILES)
    if is_read_before:
        hub.sync()
    hub.upload(number, "first.json", stryker("Survived"))
    forge.merge(number)

    with clock.fixed_at(clock.now() + timedelta(minutes=1)):
        hub.upload(number, "late.json", stryker(*["Killed"] * 9))
        hub.sync()

    pull = hub.pull(number)
    assert (pull.state, pull.outcome, pull.mutation) == ("merged", "bypassed", "weak")
    assert pull.current.evidence.mutation.judged == 1


def test_the_comment_asks_for_a_person_only_while_one_is_needed(hub, reviewer):
    save_policy(policy=with_terms(medium={"evidence": ["mutation"]}), author=None)
    number = hub.ready_pull(files=FILES)
    assert "Waiting for a human check" in comment_text(summary_of(hub.pull(number)))

    reviewer.check(number)

    assert "ReviewHub: Waiting for evidence" in comment_text(summary_of(hub.pull(number)))
