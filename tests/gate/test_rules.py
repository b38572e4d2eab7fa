from dataclasses import replace

import pytest

from reviewhub.core.domain.tiers import Grade, Tier
from reviewhub.gate.domain.gate import (
    Blocker,
    Decision,
    GateFacts,
    SignOff,
    Verdict,
    WaiverFacts,
    decide,
    status_for,
)

LOW = Tier(name="low", min_score=0)
MEDIUM = Tier(name="medium", min_score=20, sign_offs=1)
HIGH = Tier(name="high", min_score=40, sign_offs=1, independent=True, visit=Grade.STAYED)
SIGNED = (SignOff("reviewer", Grade.STAYED, is_independent=True),)


def test_the_first_matching_row_wins():
    facts = GateFacts(
        is_agent_work=False,
        waiver=WaiverFacts("lead", "urgent", sequence=2),
        failure="unread",
        open_blockers=(Blocker("Wrong total", sequence=1),),
        failed_evidence=("A contract failed",),
        missing_evidence=("No mutation report",),
    )
    seen = []
    for lifted in (
        {},
        {"waiver": None},
        {"failure": ""},
        {"open_blockers": ()},
        {"is_agent_work": True},
        {"failed_evidence": ()},
        {"missing_evidence": ()},
        {"sign_offs": SIGNED},
    ):
        facts = replace(facts, **lifted)
        verdict = decide(facts, MEDIUM).verdict
        seen.append((verdict, verdict.status))

    assert seen == [
        ("waived", "success"),
        ("error", "error"),
        ("blocked", "failure"),
        ("not_required", "success"),
        ("blocked", "failure"),
        ("waiting", "pending"),
        ("waiting", "pending"),
        ("passed", "success"),
    ]


def test_a_tier_with_no_sign_offs_needs_no_check():
    assert decide(GateFacts(is_agent_work=True), LOW).verdict == "not_required"


def test_a_repository_can_check_peoples_pulls_too():
    facts = GateFacts(is_agent_work=False, checks_every_pull=True)
    assert decide(facts, MEDIUM).verdict == "waiting"


def test_a_newer_blocker_ends_a_waiver_but_not_a_pause():
    facts = GateFacts(
        is_agent_work=True,
        waiver=WaiverFacts("lead", "urgent", sequence=2),
        open_blockers=(Blocker("Wrong total", sequence=3),),
    )
    assert decide(facts, MEDIUM).verdict == "blocked"
    assert decide(replace(facts, pause_reason="outage"), MEDIUM).verdict == "waived"


@pytest.mark.parametrize(
    ("terms", "grade", "is_independent", "verdict"),
    [
        (MEDIUM, Grade.NONE, False, "passed"),
        (HIGH, Grade.NONE, True, "waiting"),
        (HIGH, Grade.OPENED, True, "waiting"),
        (HIGH, Grade.STAYED, True, "passed"),
        (HIGH, Grade.INTERACTED, True, "passed"),
        (HIGH, Grade.RAN, True, "passed"),
        (HIGH, Grade.INTERACTED, False, "waiting"),
        (HIGH.model_copy(update={"accept_ran": False}), Grade.RAN, True, "waiting"),
        (HIGH.model_copy(update={"sign_offs": 2}), Grade.STAYED, True, "waiting"),
    ],
)
def test_a_sign_off_has_to_meet_the_tiers_terms(terms, grade, is_independent, verdict):
    facts = GateFacts(is_agent_work=True, sign_offs=(SignOff("reviewer", grade, is_independent),))
    assert decide(facts, terms).verdict == verdict


def test_a_status_fits_githubs_limits():
    decision = Decision(Verdict.BLOCKED, "Open blocker: 💥 total\nis wrong " + "x" * 200)

    description = status_for(decision, page_url="http://127.0.0.1/pulls/1/").description

    assert len(description) == 140
    assert description.startswith("Open blocker: total is wrong")
