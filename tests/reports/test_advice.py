"""The edges of the rule. Bounds in comments are SciPy's Wilson intervals."""

from dataclasses import replace

import pytest
from scipy.stats import binomtest

from reviewhub.reports.domain import advice_wording
from reviewhub.reports.domain.advice import Advice, conclude, settled_at
from reviewhub.reports.domain.answers import answers
from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.domain.hidden_bugs import HiddenBugs
from reviewhub.reports.domain.report import Figures, TierRecord
from reviewhub.reports.domain.sentences import plain
from reviewhub.reports.domain.statistics import Rate


def advice(pulls=None, sign_offs=None, timed=0, median=None):
    figures = Figures({Figure.CATCH_RATE: pulls or {}, Figure.OPEN_RATE: sign_offs or {}})
    return Advice(TierRecord("medium", figures, timed, median), 0.02, is_sampled=False)


def wilson(count, of):
    return binomtest(count, of).proportion_ci(method="wilson")


@pytest.mark.parametrize(
    ("count", "of", "expected"),
    [
        (0, 0, "Inconclusive"),
        (3, 20, "Earning its place"),
        (19, 19, "Inconclusive"),  # A pull short.
        (2, 20, "Inconclusive"),  # From 2.8%, but a catch short.
        (3, 51, "Earning its place"),  # From 2.02%.
        (3, 52, "Inconclusive"),  # From 1.98%.
        (0, 188, "Inconclusive"),  # To 2.002%.
        (0, 189, "Consider sampling"),  # To 1.992%.
    ],
)
def test_the_conclusion_at_two_percent(count, of, expected):
    assert conclude(Rate(count, of), 0.02) == expected


def test_a_sampled_tier_that_pays_should_be_checked_more():
    assert conclude(Rate(3, 20), 0.02, is_sampled=True) == "Check more of these"
    assert conclude(Rate(2, 20), 0.02, is_sampled=True) == "Inconclusive"


def test_the_highest_tier_is_not_told_to_draw_a_sample():
    clean = advice({"nothing": 189})
    assert "random share" in plain(advice_wording.next_step(clean))
    assert "cannot be sampled" in plain(advice_wording.next_step(replace(clean, is_highest=True)))


def test_unconfirmed_catches_do_not_count_but_would_settle_it():
    waiting = advice({"confirmed": 2, "unconfirmed": 1, "nothing": 17})
    assert waiting.conclusion == "Inconclusive"
    assert "catches in 1 pull would settle it" in plain(advice_wording.next_step(waiting))


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"sign_offs": {"opened": 9, "none": 11}}, ["Rubber stamp"]),
        ({"sign_offs": {"opened": 4, "stayed": 3, "interacted": 3, "none": 10}}, []),
        ({"sign_offs": {"none": 19}}, []),
        ({"sign_offs": {"none": 19, "ran": 5}}, []),
        ({"timed": 20, "median": 19.9}, ["Rubber stamp"]),
        ({"timed": 20, "median": 0}, ["Rubber stamp"]),
        ({"timed": 20, "median": 20}, []),
        ({"timed": 19, "median": 1}, []),
        ({"timed": 20, "median": 900}, []),
        ({"timed": 20, "median": 901}, ["Scope creep"]),
        ({"timed": 19, "median": 5000}, []),
        ({"sign_offs": {"none": 20}, "timed": 20, "median": 901}, ["Rubber stamp", "Scope creep"]),
    ],
)
def test_warnings(facts, expected):
    assert [each.name for each in advice_wording.cautions(advice(**facts))] == expected


def test_the_forecast_is_a_sample_that_would_settle_it():
    assert settled_at(Rate(0, 0), 0.02) == settled_at(Rate(0, 50), 0.02) == Rate(0, 189)
    assert settled_at(Rate(2, 10), 0.02) == Rate(4, 20)
    assert settled_at(Rate(2, 100), 0.02) is None
    above, below = settled_at(Rate(3, 100), 0.02), settled_at(Rate(1, 100), 0.02)
    assert above.value <= 0.03
    assert wilson(above.count, above.of).low > 0.02
    assert below.value >= 0.01
    assert wilson(below.count, below.of).high < 0.02


def test_hidden_bugs_scale_the_sample_and_never_claim_none():
    # 2 of 40 is 1.38% to 16.50%, and 0 of 5 is up to 43.45%.
    some = HiddenBugs(Rate(2, 40), unchecked=360)
    assert some.headline == "About 18 pulls with a bug, likely 4 to 60"
    assert HiddenBugs(Rate(0, 5), unchecked=50).headline == "Up to 22 pulls with a bug"
    assert HiddenBugs(Rate(0, 0), unchecked=50).headline == "Not known"
    assert HiddenBugs(Rate(1, 5), unchecked=0).headline == "Nothing to estimate"


def test_a_small_sample_is_never_a_bare_percentage_or_a_firm_answer():
    counts = {Figure.CATCH_RATE: {"nothing": 2}, Figure.OPEN_RATE: {"stayed": 2}}
    figures = Figures({**counts, Figure.CHECKS: {"stayed": 2}}, 10, median_check_seconds=5)
    catching, proportion, opening = answers(figures, 0.02)

    assert (catching.headline, proportion.headline) == ("Too early to say", "Too early to say")
    assert opening.headline == "Yes, so far"
    assert "0.0% (95% interval 0.0 to 65.8%)" in plain(catching.evidence)
    assert "100.0% (95% interval 34.2 to 100.0%)" in plain(opening.evidence)
    assert {each.headline for each in answers(Figures(), 0.02)} == {"Too early to say"}
