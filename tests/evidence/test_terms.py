"""What evidence does to the gate, the score and the checklist."""

import pytest

from reviewhub.core.domain.diffs import FileChange
from reviewhub.core.domain.tiers import Required, Tier
from reviewhub.evidence.domain.pull_evidence import PullEvidence
from reviewhub.evidence.domain.terms import GapKind, footprint_of, gaps
from reviewhub.gate.domain.gate import Verdict
from reviewhub.gate.domain.stages import stage_of
from reviewhub.policy.adapters.policy_file import PolicyError, read_policy, write_policy
from reviewhub.policy.domain.change import Change
from reviewhub.policy.domain.edits import edited
from reviewhub.policy.domain.policy import default_policy
from reviewhub.policy.domain.risk import assess
from reviewhub.reviews.domain import checklist
from reviewhub.reviews.domain.checklist import Item, combine

CODE = (FileChange("shop/discount.py", 3),)
DOCS = (FileChange("docs/guide.md", 3),)
WEAK = {"detected": 3, "judged": 4, "survivors": [{"path": "a.py", "line": 2, "count": 1}]}


def contract(state):
    return {"results": [{"id": 1, "name": "Bulk", "requirement": "Over ten", "state": state}]}


def lacks(required, files=CODE, *, sign_offs=0, signed=False, is_cut_short=False, **parts):
    terms = Tier(name="any", min_score=0, evidence=required, sign_offs=sign_offs)
    footprint = footprint_of(files, is_cut_short=is_cut_short)
    return [gap.lack for gap in gaps(PullEvidence(**parts), terms, footprint, has_sign_off=signed)]


def scored(policy=None, **parts):
    change = Change(files=CODE, evidence=PullEvidence(**parts))
    return assess(change, policy or default_policy(), history={}, agent="claude")


@pytest.mark.parametrize(
    ("kind", "part", "lack"),
    [
        ("tests", {"passed": 3}, None),
        ("tests", {"passed": 3, "failed": 1}, GapKind.FAILED),
        ("tests", {"skipped": 3}, GapKind.NOT_SENT),
        ("tests", {"passed": 3, "shortfall": "cut off"}, GapKind.NOT_SENT),
        ("mutation", {"detected": 4, "judged": 5}, None),
        ("mutation", WEAK, GapKind.FAILED),
        ("mutation", {"detected": 5, "judged": 5, "shortfall": "unfinished"}, GapKind.NOT_SENT),
        ("analysis", {"warnings": 2, "elsewhere": 9}, None),
        ("analysis", {"errors": 1}, GapKind.FAILED),
        ("analysis", {"shortfall": "it crashed"}, GapKind.NOT_SENT),
        ("behaviour", {}, None),
        ("behaviour", {"count": 1}, GapKind.FAILED),
        ("behaviour", {"shortfall": "no base"}, GapKind.NOT_SENT),
        ("contracts", contract("passed"), None),
        ("contracts", contract("failed"), GapKind.FAILED),
        ("contracts", contract("unsigned"), GapKind.NEEDS_PERSON),
        ("contracts", contract("not_run"), GapKind.NOT_SENT),
        ("contracts", {"unguarded": ["shop/"]}, GapKind.NEEDS_PERSON),
        ("self_test", "passed", None),
        ("self_test", "failed", GapKind.FAILED),
    ],
)
def test_evidence_counts_only_where_it_is_required(kind, part, lack):
    assert lacks([kind], **{kind: part}) == ([lack] if lack else [])
    assert lacks([], **{kind: part}) == []


def test_a_pull_does_not_wait_for_what_cannot_exist():
    everything = list(Required)
    assert lacks(everything) == [GapKind.NOT_SENT] * 5
    assert lacks(everything, DOCS, mutation=WEAK) == []
    assert lacks(everything, DOCS, tests={"failed": 1}) == [GapKind.FAILED]
    assert lacks(["mutation"], DOCS, is_cut_short=True) == [GapKind.NOT_SENT]
    assert lacks(["tests"], [FileChange("docs/a.md", previous_path="a.py")]) == [GapKind.NOT_SENT]


def test_reports_from_edited_ci_need_a_person():
    green = {"tests": {"passed": 1}, "edited_ci": [".gitlab-ci.yml"]}
    assert lacks(["tests"], **green) == [GapKind.NEEDS_PERSON]
    assert lacks(["tests"], signed=True, **green) == []
    assert lacks(["tests"], sign_offs=1, **green) == []


@pytest.mark.parametrize(("waits", "stage"), [(True, "agent"), (False, "ready")])
def test_a_pull_that_lacks_only_reports_is_not_offered_to_reviewers(waits, stage):
    rest = {"is_draft": False, "suite": "green", "environment": "none", "has_new_fix": False}
    assert stage_of(Verdict.WAITING, evidence_waits_on_agent=waits, **rest) == stage


@pytest.mark.parametrize(
    ("rule", "parts"),
    [
        ("surviving-mutants", {"mutation": WEAK}),
        ("analysis-errors", {"analysis": {"errors": 1}}),
        ("contract-failed", {"contracts": contract("failed")}),
        ("contract-edited", {"contracts": contract("unsigned")}),
        ("unguarded-path", {"contracts": {"unguarded": ["shop/"]}}),
        ("behaviour-lost", {"behaviour": {"count": 1}}),
    ],
)
def test_bad_evidence_adds_risk_by_default(rule, parts):
    assert [each.rule for each in scored(**parts).reasons if each not in scored().reasons] == [rule]


def test_the_agents_account_and_good_evidence_leave_the_default_score_alone():
    good = {"mutation": {"detected": 1, "judged": 1}, "contracts": contract("passed")}
    assert scored(self_test="passed", analysis={}, behaviour={}, **good) == scored()
    assert scored(self_test="failed") == scored()


@pytest.mark.parametrize(
    ("when", "holds", "does_not"),
    [
        ({"mutation_below": 76}, {"mutation": WEAK}, {}),
        ({"mutation_below": 75}, {"mutation": {"judged": 1}}, {"mutation": WEAK}),
        ({"signals": ["tests_failed"]}, {"tests": {"failed": 1}}, {"tests": {"passed": 1}}),
        ({"signals": ["self_test_failed"]}, {"self_test": "failed"}, {}),
        ({"signals": ["no_self_test"]}, {}, {"self_test": "failed"}),
    ],
)
def test_a_team_can_write_its_own_rule(when, holds, does_not):
    rule = {"name": "own", "reason": "Own", "lowest_tier": "high", "when": when}
    policy = edited(default_policy(), "", rules=[rule])
    assert (scored(policy, **holds).tier, scored(policy, **does_not).tier) == ("high", "low")


def test_the_keys_survive_a_file_and_a_wrong_kind_is_named():
    tier = b'[[tiers]]\nname = "all"\nmin_score = 0\nmutation_threshold = 62.5\nevidence = ["%s"]'
    policy = read_policy(b"rules = []\n" + tier % b"mutation")
    [kept] = read_policy(write_policy(policy).encode()).tiers
    assert (kept.mutation_threshold, kept.evidence) == (62.5, ("mutation",))
    with pytest.raises(PolicyError, match=r"tiers\[all\].evidence.*'mutants' is not allowed"):
        read_policy(tier % b"mutants")


def test_survivors_are_grouped_by_file_and_the_first_is_never_crowded_out():
    spots = [("a.py", 9, 1), ("b.py", 3, 1), ("b.py", 2, 2)]
    survivors = [{"path": path, "line": line, "count": count} for path, line, count in spots]
    mutants = checklist.drawn_from_mutants(PullEvidence(mutation={"survivors": survivors}).mutation)
    policy, intent, rules = ([Item(f"{name}{n}") for n in range(4)] for name in "PIR")

    required = [item for item in combine(policy, intent, rules, mutants) if item.required]

    assert [item.source for item in mutants] == [
        "3 surviving mutants on lines 2 and 3",
        "1 surviving mutant on line 9",
    ]
    assert required[4:] == [intent[0], rules[0], mutants[0]]
