"""Tiers by share, and the cut-offs that a revision keeps."""

import json
from collections import Counter
from datetime import timedelta

import pytest

from reviewhub.cli.score import score_lines
from reviewhub.config import clock
from reviewhub.core.domain.diffs import FileChange
from reviewhub.core.queries.repositories import connected
from reviewhub.forges.jobs import connecting
from reviewhub.models import PastPull, PastReading, PendingJob, Pull
from reviewhub.policy.actions.policies import save_policy
from reviewhub.policy.adapters.policy_file import PolicyError, read_policy
from reviewhub.policy.domain.change import Change
from reviewhub.policy.domain.policy import default_policy
from reviewhub.policy.domain.risk import assess
from reviewhub.policy.domain.shares import RecentScores
from reviewhub.policy.queries import preview
from reviewhub.rollout import actions as rollout
from reviewhub.rollout.queries import summary
from tests.stories.hub import NEW_FLOW

TIERS = default_policy().tiers
TICKET = "Acceptance criteria: ten tries are allowed."
EVERY_PULL = b'[[rules]]\nname = "all"\nreason = "All"\npoints = 25\nwhen.min_files = 1'


def tier_among(scores, *files, ticket=""):
    cut_offs = RecentScores(scores).cut_offs(TIERS)
    change = Change(files=files, ticket=ticket)
    return assess(change, default_policy(), history={}, agent="claude", cut_offs=cut_offs).tier


def code(lines):
    return {"shop/cart.py": "".join(f"step_{n} = {n}\n" for n in range(lines))}


def past_pulls(hub, sizes, first=1000):
    repository = hub.repository()
    for number, lines in enumerate(sizes, start=first):
        at = clock.now() - timedelta(days=30) + timedelta(minutes=number)
        PastPull.objects.create(repository=repository, number=number, merged_at=at)
        change = Change(branch="claude/change", files=(FileChange("shop/old.py", lines),))
        rollout.record_change(repository=repository, number=number, change=change)


def test_the_tiers_take_their_shares_of_the_last_200():
    scores = [30 + n / 10 for n in range(200)]
    cut_offs = RecentScores([99] * 50 + scores).cut_offs(TIERS)

    assert Counter(map(cut_offs.rank_of, scores)) == {0: 70, 1: 100, 2: 30}
    assert [cut_offs.tenths_below(scores[n]) for n in (0, 19, 20, 180, 199)] == [0, 0, 1, 9, 9]


def test_scores_are_fixed_until_30_pulls_are_known():
    assert RecentScores([80] * 29).cut_offs(TIERS).starts == (0, 20, 37)
    assert RecentScores([80] * 30).cut_offs(TIERS).rank_of(50) == 0


def test_a_run_of_equal_pulls_is_neither_all_high_nor_all_low():
    assert RecentScores([60] * 200).cut_offs(TIERS).rank_of(60) == 1


@pytest.mark.parametrize("scores", [[], [0] * 200, [5] * 200, [90] * 200, range(100)])
def test_the_required_placements_hold_whatever_was_merged(scores):
    flow = [FileChange(path, text.count("\n")) for path, text in NEW_FLOW.items()]

    assert tier_among(scores, FileChange("README.md", 900)) == "low"
    assert tier_among(scores, FileChange("config/app.yml", 1, 1)) == "low"
    assert tier_among(scores, FileChange("app/auth/session.py", 5, 2), ticket=TICKET) == "medium"
    assert tier_among(scores, *flow) == "high"


@pytest.mark.parametrize(
    ("low", "medium", "high", "cause"),
    [
        ("top_share = 0.9", "", "", r"tiers\[low\].top_share: the lowest tier"),
        ("", "top_share = 0.2", "top_share = 0.2", r"tiers\[high\].top_share: it is not below"),
        ("", "", "top_share = 15", r"tiers\[high\].top_share: 15 is not allowed"),
    ],
)
def test_a_share_that_cannot_hold_is_refused(low, medium, high, cause):
    rows = (("low", 0, low), ("medium", 20, medium), ("high", 37, high))
    text = "".join(f'[[tiers]]\nname = "{n}"\nmin_score = {s}\n{more}\n' for n, s, more in rows)
    with pytest.raises(PolicyError, match=cause):
        read_policy(text.encode())


@pytest.mark.parametrize(
    ("earlier", "tier"),
    [
        ({}, "low"),
        ({"merged": False}, "high"),
        ({"branch": "by-hand"}, "high"),
        ({"repository": "git.example/acme/other"}, "high"),
    ],
)
def test_score_ranks_among_the_repositorys_merged_agent_changes(earlier, tier):
    def line(lines, **fields):
        files = [{"path": "shop/cart.py", "additions": lines}]
        change = {"id": str(lines), "branch": "claude/change", "merged": True, "files": files}
        return json.dumps(change | fields).encode()

    lines = [*(line(1000 + n, **earlier) for n in range(30)), line(150)]
    *_, last = score_lines(lines, default_policy())
    assert json.loads(last)["tier"] == tier


def test_other_merges_move_no_open_pull_until_it_changes(hub, forge, reviewer):
    past_pulls(hub, range(10, 40))
    number = hub.ready_pull(files=code(60))
    page = hub.pull(number).get_absolute_url()
    assert hub.pull(number).tier == "high"
    assert "Riskier than 9 in 10 recent pulls here" in reviewer.get(page).text

    past_pulls(hub, range(500, 600), first=2000)
    save_policy(policy=read_policy(b"stay_seconds = 45"), author=None)
    hub.sync()
    assert hub.pull(number).tier == "high"

    forge.push(number, files=code(61))
    hub.sync()
    assert hub.pull(number).tier == "low"


def test_new_points_are_ranked_among_pulls_that_get_them_too(hub):
    past_pulls(hub, range(10, 160, 5))
    number = hub.ready_pull(files=code(90))
    before = hub.pull(number)
    draft = read_policy(EVERY_PULL)
    assert preview.of(draft).open.moves == ()

    save_policy(policy=draft, author=None)
    hub.work()

    after = hub.pull(number)
    assert after.score == pytest.approx(before.score + 25)
    assert (before.tier, after.tier) == ("medium", "medium")


@pytest.mark.postgres
def test_a_gated_merge_counts_towards_the_30(hub, forge):
    past_pulls(hub, range(500, 529))
    first = hub.ready_pull(files=code(150))
    assert hub.pull(first).tier == "high"

    forge.merge(first)
    hub.sync()

    second = hub.ready_pull(files={"shop/basket.py": code(150)["shop/cart.py"]})
    assert (hub.pull(first).tier, hub.pull(second).tier) == ("high", "low")


def test_connecting_with_a_token_reads_the_past(db, forge):
    connecting.connect(
        kind=forge.kind, path=forge.path, web_url=forge.web_url, token=forge.token, mode=None
    )
    assert PendingJob.objects.filter(kind="estimate").exists()


@pytest.mark.slow
def test_an_upgrade_reads_the_past_and_places_the_open_pulls_by_it(hub, forge):
    for n in range(30):
        merged = forge.open_agent_pull(files={f"shop/part_{n}.py": "step = 1\n" * (160 + n)})
        forge.merge(merged)
        forge.repository.items[merged].ended_at = clock.now() - timedelta(days=2)
    number = hub.ready_pull(files=code(150))
    assert (hub.pull(number).tier, PastReading.objects.count()) == ("high", 0)

    rollout.enqueue_missing_readings()
    for _ in range(4):
        hub.work()
        hub.wait(seconds=1)

    assert hub.pull(number).tier == "low"
    assert Pull.objects.count() == 1
    checks = {load.tier: load.checks * 90 / 7 for load in summary(connected()).loads}
    assert 4 <= round(checks["high"]) <= 5
