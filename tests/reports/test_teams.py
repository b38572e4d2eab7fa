"""Simulated teams, from their stored history to the advice on the page."""

import html
import random
import re
from datetime import timedelta

import pytest
from django.utils.html import strip_tags

from reviewhub.config import clock
from tests.reports.advice_history import merged_pull
from tests.reports.tabs import every_tab

pytestmark = pytest.mark.slow


CONCLUSIONS = ("Earning its place", "Check more of these", "Consider sampling", "Inconclusive")
WARNINGS = ("Rubber stamp", "Scope creep")


@pytest.fixture
def simulate(hub, lead):
    chance, repository = random.Random(1), hub.repository()

    def simulate(pulls, *, catches=0, unopened=0, seconds=(60, 400), days=(1, 80), **facts):
        facts = {"reviewer": lead.user, **facts}
        for each in range(pulls):
            merged_pull(
                repository,
                clock.now() - timedelta(days=chance.uniform(*days)),
                catch="Sample bug" if each < catches else None,
                seconds=chance.uniform(*seconds),
                **{"grade": "none" if each >= pulls - unopened else "stayed", **facts},
            )

    return simulate


def part(page, name):
    return re.search(rf'<(section|article)[^>]* id="{name}".*?</\1>', page, re.DOTALL)[0]


def words(page, name):
    return " ".join(html.unescape(strip_tags(part(page, name))).split())


def advice(page, tier="medium"):
    return [each for each in (*CONCLUSIONS, *WARNINGS) if each in words(page, f"advice-{tier}")]


def headlines(page):
    found = (part(page, name) for name in ("catching", "proportion", "opening"))
    return [re.search(r'class="headline[^>]*>([^<]*)', each)[1] for each in found]


def test_a_diligent_team(simulate, lead, admin):
    simulate(30, catches=5, unopened=1)
    simulate(20, catches=3, tier="low")
    simulate(20, tier="low", reviewer=None)
    page = every_tab(lead)

    assert advice(page) == ["Earning its place"]
    assert advice(page, "low") == ["Check more of these"]
    assert advice(page, "high") == ["Inconclusive"]
    assert headlines(page) == ["Yes", "Yes", "Yes"]
    # 3 of 20 is 5.2% to 36.0%.
    assert "About 3 pulls with a bug, likely 1 to 8" in words(page, "hidden-bugs")
    assert "Clear the reviewer" in words(every_tab(lead, reviewer="lead"), "hidden-bugs")

    assert "An admin can" in words(page, "advice-low")
    assert "/settings/" not in part(page, "advice")
    setting = re.search(r'"(/settings/[^"]*)', part(every_tab(admin), "advice-low"))[1]
    assert "Sample" in admin.get(setting).text

    # 5 of 30 reaches 33.6% at most.
    admin.client.post("/settings/reports/", {"time_zone": "UTC", "break_even_percent": "34"})
    assert advice(every_tab(lead)) == ["Consider sampling"]


def test_teams_that_rubber_stamp(simulate, lead):
    simulate(20, unopened=15)
    simulate(20, seconds=(3, 15), tier="high")
    page = every_tab(lead)

    assert advice(page) == advice(page, "high") == ["Inconclusive", "Rubber stamp"]
    assert "5 of 20 sign-offs came after a visit" in words(page, "advice-medium")
    assert "The median of 20 checks" in words(page, "advice-high")
    assert headlines(every_tab(lead, tier="medium"))[2] == "Mostly not"


def test_a_slow_team(simulate, lead):
    simulate(20, catches=4, seconds=(1000, 2400))
    # Local runs are slow by nature, and self-reported.
    simulate(20, seconds=(1000, 2400), tier="high", grade="ran", had_environment=False)
    page = every_tab(lead)

    assert advice(page) == ["Earning its place", "Scope creep"]
    assert advice(page, "high") == ["Inconclusive"]
    assert headlines(page)[1] == "Checks run long"


def test_a_team_with_nothing_to_find(simulate, lead):
    simulate(189, days=(1, 178))
    simulate(3, catches=3, days=(181, 182))
    page = every_tab(lead)

    assert advice(page) == ["Consider sampling"]
    assert headlines(page)[0] == "Nothing in this period"
    # The rows behind it span advice's 180 days, not the page's 12 weeks.
    rows = re.search(r'href="([^"]*)">0 of 189<', part(page, "advice-medium"))[1]
    assert "of 189" in lead.get(html.unescape(rows)).text


def test_a_new_team(simulate, lead):
    assert headlines(every_tab(lead)) == ["Too early to say"] * 3
    simulate(6, catches=3, unopened=6, seconds=(3, 15))
    page = every_tab(lead)

    assert advice(page) == ["Inconclusive"]
    assert "14 more checks to be sure" in words(page, "advice-medium")
