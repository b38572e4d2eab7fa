"""On random histories, the report equals a naive recount of the source tables."""

import os
from collections import Counter
from datetime import timedelta
from functools import cache
from random import Random

import pytest
from scipy.stats import binomtest

from reviewhub.config import clock
from reviewhub.models import Escape, Pull
from reviewhub.reports import queries as reports
from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.queries.entries import counted
from tests.reports import naive
from tests.reports.random_history import BEGINS, RandomHistory

pytestmark = [pytest.mark.slow, pytest.mark.postgres]


# For a longer search: REPORT_SEEDS="3 4 5" pytest tests/reports
SEEDS = [int(seed) for seed in os.environ.get("REPORT_SEEDS", "1").split()]
STEPS = 130
QUESTIONS = 28
CHOICES = {
    "repository": ("sample/shop", "sample/warehouse", "sample/tools"),
    "team": ("front", "back"),
    "tier": ("low", "medium", "high"),
    "agent": ("claude", "codex"),
    "reviewer": ("reviewer", "sample-reviewer-2", "sample-reviewer-3", "lead"),
    "checker": ("self", "independent"),
    "mutation": ("strong", "weak"),
}
_BY_MUTATION = [{"mutation": strength} for strength in CHOICES["mutation"]]
# The filters under which a step shows, where the totals would hide it.
AFTER_STEP = {
    "upload_mutants": [{}, *_BY_MUTATION],
    "change_the_policy": [{}, {"tier": "medium"}, *_BY_MUTATION],
}
# These histories have no contracts.
RECOUNTED = [each for each in Figure if each not in (Figure.CONTRACT_FAILURES, Figure.CATCH_TESTS)]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_report_equals_a_naive_recount(db, seed):
    random = Random(seed)
    history, recount = RandomHistory(random), naive.Recount()

    # After every step, since a later one on the same pull would repair a missed recount.
    for number in range(STEPS):
        did = history.step()
        recount.read(history.now, history.touched)
        with clock.fixed_at(history.now):
            for params in AFTER_STEP.get(did, [{}]):
                compare_totals(history.lead, recount, params, f"step {number}: {did}")

    history.retire()
    recount.read(history.now, Pull.objects.all())
    assert {fact.figure for fact in recount.facts} == set(RECOUNTED)
    with clock.fixed_at(history.now):
        for number in range(QUESTIONS):
            compare_report(history.lead, recount, random_question(random, recount.today, number))


def random_question(random, today, number):
    since = BEGINS.date() + timedelta(days=random.randrange(-5, 35))
    until = random.choice((today, since + timedelta(days=random.randrange(45))))
    params = {"since": since, "until": until, "group": list(CHOICES)[number % len(CHOICES)]}
    for name in random.sample(list(CHOICES), random.choice((0, 1, 1, 2))):
        params[name] = random.choice(CHOICES[name])
    return params | ({"everyone": "1"} if random.random() < 0.4 else {})


def filters_of(lead, params):
    return reports.parse_filters(lead, {name: str(value) for name, value in params.items()})


def compare_totals(lead, recount, params, where):
    params = {"since": BEGINS.date() - timedelta(days=1), "until": recount.today, **params}
    figures = reports.summary(lead, filters_of(lead, params))
    compare(figures, recount.counted(params, params["since"], params["until"]), where)


def compare_report(lead, recount, params):
    since, until, filters = params["since"], params["until"], filters_of(lead, params)
    report = reports.report(lead, filters)
    facts = recount.counted(params, since, until)

    compare(report.figures, facts, params)
    compare_rates(report.figures, facts)
    length, day = until - since + timedelta(days=1), timedelta(days=1)
    compare(report.before, recount.counted(params, since - length, since - day), ("before", params))
    assert [(week.since, week.until) for week in report.weeks] == naive.weeks(since, until)
    for week in report.weeks:
        compare(week.figures, recount.counted(params, week.since, week.until), (week.since, params))
    compare_groups(report.tiers, "tier", recount, params)
    compare_groups(report.groups, params["group"], recount, params)
    compare_records(report.records, recount, params)

    cuts = [(cut.percent, pair(cut.pulls), pair(cut.bugs)) for cut in report.riskiest]
    assert cuts == naive.riskiest(facts), params
    assert reports.report(lead, filters, ranks_only_period=True).riskiest == report.riskiest
    merges = [fact for fact in recount.chosen(params, since, until) if fact.figure == "merges"]
    recent = Counter(fact.part for fact in merges if recount.is_recent(fact))
    assert +Counter(report.figures.recent_merges) == recent, params
    assert report.tracks_escapes == Escape.objects.filter(state="confirmed").exists()
    for figure in RECOUNTED:
        listed = counted(lead, filters, figure).values_list("pull", flat=True)
        expected = [fact.pull for fact in facts if fact.figure == figure]
        assert sorted(listed) == sorted(expected), (figure, params)


def compare(figures, facts, where):
    assert counts_of(figures) == naive.counts(facts), where
    seconds, waits = naive.values(facts, "checks"), naive.values(facts, "first-checks")
    assert figures.check_seconds == pytest.approx(sum(seconds)), where
    # Medians are kept to the second.
    assert figures.median_check_seconds == pytest.approx(naive.middle(seconds), abs=0.5), where
    assert figures.median_wait_seconds == pytest.approx(naive.middle(waits), abs=0.5), where


def compare_rates(figures, facts):
    def count(figure, *parts):
        return sum(fact.figure == figure and (not parts or fact.part in parts) for fact in facts)

    for rate, expected in [
        (
            figures.catch_rate,
            (count("catch-rate", "confirmed", "unconfirmed"), count("catch-rate")),
        ),
        (figures.confirmed_catch_rate, (count("catch-rate", "confirmed"), count("catch-rate"))),
        (figures.open_rate, (count("open-rate", "opened", "stayed"), count("open-rate"))),
        (figures.escape_rate(), (count("escaped-merges"), count("merges"))),
    ]:
        assert pair(rate) == expected
        if rate.of:
            assert (rate.low, rate.high) == pytest.approx(wilson(*expected))


def compare_groups(groups, grouping, recount, params):
    """A group is what its filter would pick."""
    period = params["since"], params["until"]
    by_key = {group.key.removeprefix("/demo/forge/"): group for group in groups if group.key}
    assert set(by_key) <= set(CHOICES[grouping])
    for key in CHOICES[grouping]:
        if grouping == "team" and params.get("team", key) != key:
            assert key not in by_key, (key, params)
            continue
        picked = set(recount.counted({**params, grouping: key}, *period))
        facts = [fact for fact in recount.counted(params, *period) if fact in picked]
        if key in by_key:
            compare(by_key[key].figures, facts, (key, params))
        else:
            assert not facts, (key, params)


def compare_records(records, recount, params):
    facts = recount.counted(params, params["until"] - timedelta(days=179), params["until"])
    assert {fact.tier for fact in facts} <= {record.tier for record in records}
    for record in records:
        own = [fact for fact in facts if fact.tier == record.tier]
        timed = naive.values([fact for fact in own if fact.part != "ran"], "checks")
        assert counts_of(record.figures) == naive.counts(own), (record.tier, params)
        assert record.timed_checks == len(timed), (record.tier, params)
        assert record.median_check_seconds == pytest.approx(naive.middle(timed))


def counts_of(figures):
    return {
        (str(figure), str(part)): count
        for figure, by_part in figures.counts.items()
        for part, count in by_part.items()
        if count
    }


def pair(rate):
    return rate.count, rate.of


@cache
def wilson(count, of):
    return tuple(binomtest(count, of).proportion_ci(method="wilson"))
