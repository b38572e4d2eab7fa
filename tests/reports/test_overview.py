"""The first screen. Expected values are worked out in the comments."""

import html
import re
from dataclasses import replace
from datetime import timedelta

from reviewhub.config import clock
from reviewhub.escapes.domain.escapes import EscapeState
from reviewhub.models import Escape
from reviewhub.reports.domain import advice_wording, overview
from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.domain.report import Figures
from reviewhub.reports.domain.sentences import plain
from tests.browsing import signed_in
from tests.reports.advice_history import merged_pull, other_repository
from tests.reports.test_advice import advice
from tests.reports.test_reports import part, report_of, words
from tests.reports.test_totals import escape


def test_the_three_figures():
    counts = {
        Figure.CATCH_RATE: {"confirmed": 5, "nothing": 35},
        Figure.CATCHES: {"confirmed": 6},
        Figure.CHECKS: {"stayed": 48},
        Figure.MERGES: {"visited": 50},
        Figure.ESCAPED_MERGES: {"visited": 2},
    }
    whole = Figures(
        counts, 6 * 3600, 300, recent_merges={"waived": 9}, recent_escaped={"waived": 1}
    )
    # The team began in the second of five weeks.
    report = replace(report_of(Figures(), *[whole] * 4, whole=whole), tracks_escapes=True)

    caught, cost, got_past = overview.key_figures(report)

    assert [each.value for each in (caught, cost, got_past)] == ["12.5%", "5 minutes", "4.0%"]
    # Six hours in four weeks, for six catches.
    assert "about 90 minutes a week, or 60 minutes a catch" in plain(cost.evidence)
    assert "1 of 9 so far" in plain(got_past.evidence)


def test_advice_says_how_long_it_will_take_at_the_teams_pace():
    def said(pulls_per_week):
        young = replace(advice({"confirmed": 2, "nothing": 8}), pulls_per_week=pulls_per_week)
        return plain(advice_wording.next_step(young))

    # It takes 20 checked pulls, so 10 more. At one a fortnight, 180 days hold only 13.
    assert "about 3 weeks (10 more checks) should show that they are worth the time" in said(4)
    assert "look worth the time. It would take 10 more checks to be sure" in said(0.5)
    # With no catch it takes 189, and four a week make only 103 in 180 days.
    clean = replace(advice({"nothing": 40}), pulls_per_week=4)
    assert "149 more checks to tell, which is too many" in plain(advice_wording.next_step(clean))


def test_a_first_week_sets_no_pace():
    first = replace(advice({"nothing": 1}), pulls_per_week=1)
    assert plain(advice_wording.next_step(first)) == "Keep checking: it is too early to tell."


def test_the_cost_is_given_to_a_tenth_of_a_minute():
    # 260 seconds are 4.333 minutes.
    week = Figures({Figure.CHECKS: {"stayed": 1}}, 260, 260)
    report = report_of(week, whole=week)
    assert overview.key_figures(report)[1].value == "4.3 minutes"


def test_suggested_escapes_follow_the_chosen_repository(hub, lead):
    escape(lead, [merged_pull(hub.repository(), clock.now(), reviewer=lead.user)])
    Escape.objects.update(state=EscapeState.SUGGESTED)
    other = other_repository(hub, "sample/other")

    own = lead.get("/reports/", repository=hub.repository().path).text

    assert "1 bug may have got past" in own
    assert 'href="/escapes/?repository=' in own
    assert "may have got past" not in lead.get("/reports/", repository=other.path).text


def test_what_makes_the_figures_untrue_is_the_first_step():
    unopened = advice({"nothing": 189}, sign_offs={"none": 20})
    report = report_of(whole=Figures(recent_merges={"bypassed": 2}))

    steps = overview.next_steps(report, [unopened], suggested_escapes=1)

    # It never advises fewer checks where they are not really made.
    assert [step.button for step in steps] == [
        "Require a visit",
        "Review escapes",
        "See the bypasses",
    ]


def test_a_new_installation_sees_what_to_do_first(admin):
    page = admin.get("/reports/").text

    assert "Connect a repository" in words(part(page, "first-steps"))
    assert "<svg" not in page


def test_a_recent_escape_is_shown_as_so_far(hub, lead):
    pulls = [
        merged_pull(hub.repository(), clock.now() - timedelta(days=2), reviewer=lead.user)
        for _ in range(3)
    ]
    escape(lead, pulls[:1])

    card = part(lead.get("/reports/").text, "got-past")
    figures = words(lead.get("/reports/figures/").text)

    assert "What got past? 1 so far" in words(card)
    assert "Escape rate 1 of 3 so far" in figures
    assert "Escape rate No data" not in figures
    assert "so far" in words(part(lead.get("/reports/misses/").text, "escapes"))
    rows = html.unescape(re.search(r'href="([^"]+)">1 of 3<', card)[1])
    assert lead.get(rows).text.count('href="/pulls/') == 3


def test_presets_stay_on_offer_once_dates_are_set(lead):
    page = lead.get("/reports/time/", since="2026-01-01", until="2026-02-01", tier="high").text

    assert '<a href="/reports/time/?tier=high&amp;weeks=4">4 weeks</a>' in page
    assert 'href="/reports/?since=2026-01-01&amp;until=2026-02-01&amp;tier=high"' in page


def test_the_overview_fits_a_laptops_screen(hub, lead, live_server, page):
    for day in range(1, 40):
        title = f"Sample bug {day}, with a title that goes on " * 4
        merged_pull(
            hub.repository(),
            clock.now() - timedelta(days=day),
            reviewer=lead.user,
            catch=title if day % 4 == 0 else None,
            grade="none",
        )

    with signed_in(page, live_server, lead):
        page.set_viewport_size({"width": 1280, "height": 800})
        page.goto(f"{live_server.url}/reports/")
        cards = [card.bounding_box() for card in page.locator("main .card").all()]

        assert len(cards) == 6
        assert max(card["y"] + card["height"] for card in cards) <= 800
        assert page.locator("#latest-catches li").first.inner_text().startswith("Sample bug 4,")
        assert 1 <= page.locator("#next-steps .button").count() <= 3

        page.set_viewport_size({"width": 390, "height": 800})
        last_preset = page.locator(".periods a").last.bounding_box()
        third_figure = page.locator("#got-past .reading").bounding_box()
        assert last_preset["x"] + last_preset["width"] <= 390
        assert third_figure["y"] + third_figure["height"] <= 800
