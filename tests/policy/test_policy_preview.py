"""Trying a draft policy, against what saving it really does."""

from datetime import timedelta

import pytest
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext

from reviewhub.config import clock
from reviewhub.models import Pull
from reviewhub.models.estimates import PastPull
from reviewhub.policy.actions.policies import save_policy
from reviewhub.policy.domain import backtest
from reviewhub.policy.domain.change import FileHistory
from reviewhub.policy.domain.policy import Policy, default_policy
from reviewhub.policy.queries import bugs, changes, moves
from reviewhub.policy.queries import preview as preview_queries
from reviewhub.policy.queries.merged import CHANGE
from reviewhub.reports.domain.statistics import Rate
from tests.statements import sql_of

DOCS = {"docs/guide.md": "A line\n"}


def draft(*, rules=(), agents=(), without=None, sample_rate=0.1):
    document = default_policy().model_dump(mode="json")
    document["rules"] = [*(r for r in document["rules"] if r["name"] != without), *rules]
    document["agents"] += agents
    document["tiers"][0]["sample_rate"] = sample_rate
    return Policy.model_validate(document)


def rule(path, **effects):
    return {"name": "tried", "reason": "Tried", "when": {"paths": [path]}, **effects}


def lenient():
    return draft(rules=[rule("auth", points=-100)], without="auth")


def shown(preview):
    return " ".join(render_to_string("policy/preview.html", {"preview": preview}).split())


def positions():
    return {pull.number: (pull.tier, pull.verdict) for pull in Pull.objects.all()}


@pytest.mark.slow
def test_the_preview_is_what_saving_then_does(hub, forge, reviewer, requester, lead):
    self_checked, checked, waived, blocked = (hub.ready_pull() for _ in range(4))
    requester.check(self_checked)
    reviewer.check(checked)
    lead.waive(waived)
    reviewer.report(blocked)
    drawn = hub.ready_pull(files=DOCS)
    undrawn = hub.ready_pull(files={"docs/other.md": "A line\n"})
    unknown = forge.open_pull(branch="housebot/tidy", files={"src/auth/a.py": "a = 1\n"})
    hub.sync()
    Pull.objects.update(draw=0.9)
    Pull.objects.filter(number=drawn).update(draw=0.3)
    save_policy(policy=draft(sample_rate=0), author=None)
    hub.work()
    policy = draft(
        rules=[rule("auth", lowest_tier="high")],
        agents=[{"name": "housebot", "branch_prefixes": ["housebot/"]}],
        sample_rate=0.5,
    )
    before = positions()

    with CaptureQueriesContext(connection) as queries:
        preview = preview_queries.of(policy)
    assert all(sql.startswith("SELECT") for sql in sql_of(queries))
    save_policy(policy=policy, author=None)
    hub.work()

    moves = preview.open.moves
    foreseen = {move.pull.number: (move.after.tier, move.after.verdict) for move in moves}
    assert before | foreseen == positions()
    assert foreseen == {
        self_checked: ("high", "waiting"),
        checked: ("high", "passed"),
        waived: ("high", "waived"),
        blocked: ("high", "blocked"),
        drawn: ("low", "waiting"),
        unknown: ("high", "waiting"),
    }
    assert undrawn not in foreseen
    assert {move.pull.number for move in moves[:3]} == {self_checked, drawn, unknown}
    assert "newly found to be by housebot" in shown(preview)


def test_an_unchanged_draft_says_that_nothing_changes(hub):
    hub.ready_pull()

    assert "Nothing changes" in shown(preview_queries.of(draft()))


def test_checks_per_week_count_each_merge_once_and_samples_at_their_rate(hub, forge):
    number = hub.ready_pull()
    forge.merge(number)
    hub.sync()
    change = CHANGE.dump_python(changes.of_pull(hub.pull(number)), mode="json")
    for past_number, days in ((number, 0), (901, 30), (902, 120)):
        PastPull.objects.update_or_create(
            repository=hub.repository(),
            number=past_number,
            defaults={"merged_at": clock.now() - timedelta(days=days), "change": change},
        )

    preview = preview_queries.of(lenient())

    two_in_90_days = 2 * 7 / 90
    assert [(row.tier, row.now, row.draft) for row in preview.weekly] == [
        ("medium", pytest.approx(two_in_90_days), 0),
        ("low", 0, pytest.approx(two_in_90_days / 10)),
    ]
    assert "2 pulls merged in the last 90 days" in shown(preview)


@pytest.mark.slow
def test_a_catch_is_decided_on_the_revision_where_it_was_made(hub, forge, reviewer):
    number = hub.ready_pull()
    reviewer.report(number, title="<b>Signs</b> everyone out")
    forge.push(number, files={"migrations/0002.sql": "drop table carts;\n"})
    hub.make_ready(number)
    reviewer.resolve(reviewer.report(hub.ready_pull()), "dismissed", reason="I misread it")

    preview = preview_queries.of(lenient())

    assert [(miss.finding.pull.number, miss.is_new) for miss in preview.misses] == [(number, True)]
    assert "Only a spot check (10%) might have met it" in shown(preview)
    assert "&lt;b&gt;Signs" in shown(preview)
    assert preview_queries.of(draft(sample_rate=0)).misses == ()


def test_a_pulls_own_merge_and_bug_are_left_out_of_its_record():
    history = {"a": FileHistory(3, 1, 1), "b": FileHistory(1, 0, 1), "c": FileHistory(1, 0, 1)}

    rest = backtest.without(history, ["a", "b"], FileHistory(1, 0, 1))

    assert rest == {"a": FileHistory(2, 1, 0), "c": FileHistory(1, 0, 1)}


def test_more_pulls_cost_no_more_queries_and_the_cap_is_stated(hub, reviewer, monkeypatch):
    counts = []
    for _ in range(2):
        reviewer.check(hub.ready_pull())
        with CaptureQueriesContext(connection) as queries:
            moves.under(lenient(), {})
        counts.append(len(queries))
    monkeypatch.setattr(moves, "MAX_OPEN", 1)

    assert counts[0] == counts[1]
    assert "Tried on 1 of 2 open pulls" in shown(preview_queries.of(lenient()))


@pytest.mark.slow
def test_a_rules_record_counts_its_pulls_and_their_undismissed_bugs(hub, reviewer):
    buggy, cleared, _, old = (hub.ready_pull() for _ in range(4))
    reviewer.report(buggy)
    reviewer.report(buggy, title="Another")
    reviewer.resolve(reviewer.report(cleared), "dismissed", reason="I misread it")
    Pull.objects.filter(number=old).update(opened_at=clock.now() - timedelta(days=181))

    records = bugs.by_rule()

    assert (records["auth"].fired, records["auth"].had_bug) == (3, Rate(1, 3))
    assert records["payments"].fired == 0
