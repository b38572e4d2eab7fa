import html
import re
from dataclasses import replace
from datetime import date, timedelta
from xml.etree import ElementTree

import pytest

from reviewhub.config import clock
from reviewhub.gate.domain.stages import Outcome
from reviewhub.models import Repository, Site, Team, User
from reviewhub.reports.domain.figures import Caught, Figure
from reviewhub.reports.domain.report import Figures, Group, Report, Week
from reviewhub.reports.web.charts import chart, splits, weekly
from reviewhub.reports.web.headlines import headlines
from tests.reports.tabs import every_tab
from tests.stories.hub import NEW_FLOW

CHARTS = "catch-rate kinds places severities open-rate grades minutes backlog escapes ranking"


def part(page, name):
    return re.search(rf'id="{name}".*?</section>', page, re.S)[0]


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def links(markup):
    return [html.unescape(link) for link in re.findall(r'href="(/reports/[^"]+)"', markup)]


def options(page, name):
    select = re.search(rf'<select name="{name}".*?</select>', page)[0]
    return re.findall(r'<option value="([^"]+)"', select)


def caught(count, of):
    return Figures({Figure.CATCH_RATE: {Caught.CONFIRMED: count, Caught.NOTHING: of - count}})


def report_of(*weeks, whole, before=None):
    mondays = [date(2024, 1, 1) + timedelta(weeks=index) for index in range(len(weeks))]
    dated = [
        Week(day, day + timedelta(days=6), week) for day, week in zip(mondays, weeks, strict=True)
    ]
    return Report(whole, before or Figures(), tuple(dated), (), (), (), (), False)


def days_link(figure, *parts, since="", until=""):
    return f"{since}/{until}"


def test_a_week_is_drawn_at_its_rate_with_its_interval_and_an_empty_one_is_not():
    report = report_of(caught(3, 10), Figures(), caught(20, 20), whole=caught(23, 30))

    svg = ElementTree.fromstring(weekly.catch_rate(report, days_link).drawings[0].svg)

    grid = [float(line.get("y1")) for line in svg.findall("g/line")]
    few, many = svg.findall("a")

    def percent(shape, name):
        return pytest.approx((grid[0] - float(shape.get(name))) / (grid[0] - grid[-1]) * 100, abs=1)

    assert percent(few.find("circle"), "cy") == 30
    assert [percent(few.find("line"), end) for end in ("y1", "y2")] == [10.8, 60.3]
    assert few.findtext("title") == "1 Jan to 7 Jan 2024: 3 of 10, 30.0% (10.8 to 60.3)"
    assert [mark.find("circle").get("class") for mark in (few, many)] == ["dot few", "dot"]
    assert many.get("href") == "2024-01-15/2024-01-21"


def test_ten_years_start_at_the_first_record_and_leave_no_week_out():
    report = report_of(*[Figures()] * 20, *[caught(1, 2)] * 501, whole=caught(501, 1002))

    chart = weekly.catch_rate(report, days_link)

    counts = re.findall(r": (\d+) of (\d+),", chart.drawings[0].svg)
    assert len(counts) <= weekly.MAX_MARKS
    assert [sum(map(int, side)) for side in zip(*counts, strict=True)] == [501, 1002]
    assert 'href="2024-05-20/' in chart.drawings[0].svg
    assert "joins up to" in chart.meaning


def test_escapes_are_compared_within_each_tier_before_they_are_pooled():
    def merged(escaped, of):
        visited = Outcome.VISITED
        return Figures({Figure.ESCAPED_MERGES: {visited: escaped}, Figure.MERGES: {visited: of}})

    tiers = (Group("high", "high", merged(1, 2)), Group("low", "low", merged(0, 7)))
    whole = replace(merged(1, 9), recent_merges={Outcome.VISITED: 2})
    report = replace(report_of(whole=whole), tiers=tiers, tracks_escapes=True)

    chart = splits.escapes(report, lambda figure, part, tier="any", **_: f"{part}/{tier}")

    marks = [(each.name, ElementTree.fromstring(each.svg).find("a")) for each in chart.drawings]
    assert [(name, mark.get("href"), mark.findall("text")[1].text) for name, mark in marks] == [
        ("High tier", "visited/high", "1 of 2"),
        ("Low tier", "visited/low", "0 of 7"),
        ("All tiers, pooled", "visited/any", "1 of 9"),
        ("Last 30 days, so far", "visited/any", "0 of 2"),
    ]


def test_axes_are_round_and_hold_their_largest_value():
    def labels(scale):
        return [label for _, label in scale.ticks]

    assert labels(chart.of_amounts(1)) == ["0", "1"]
    assert labels(chart.of_amounts(3100)) == ["0", "1,000", "2,000", "3,000", "4,000"]
    assert labels(chart.of_amounts(0.25, least_step=0.1)) == ["0", "0.1", "0.2", "0.3"]
    assert labels(chart.of_shares(0.13)) == ["0%", "5%", "10%", "15%"]
    assert labels(chart.of_shares(0.81))[-1] == "100%"


def test_a_change_is_called_only_where_the_intervals_are_apart():
    def change(now, before):
        return headlines(report_of(whole=now, before=before), days_link, days_link)[0].change

    assert change(caught(2, 2), caught(0, 2)) == "No clear change"
    assert change(caught(40, 100), caught(10, 100)) == "Higher"
    assert change(caught(10, 100), caught(40, 100)) == "Lower"
    assert change(caught(10, 100), Figures()) == ""


@pytest.mark.slow
def test_every_chart_has_its_table_and_file_and_every_number_opens_rows(hub, forge, reviewer, lead):
    earlier = hub.ready_pull(title="Earlier work")
    reviewer.sign_off_without_opening(earlier)
    hub.wait(days=8)
    number = hub.ready_pull(title="Later work")
    reviewer.report(number, severity="bug")
    reviewer.check(number)
    forge.merge(number)
    forge.merge(hub.ready_pull(title="Slipped through", files=NEW_FLOW))
    hub.sync()

    page = every_tab(lead, weeks="1")

    for name in CHARTS.split():
        chart = part(page, name)
        assert ("<svg" in chart) == (name != "escapes"), name
        assert "<table" in chart, name
        assert any(".csv" in link for link in links(chart)), name
    assert "/reports/download/advice.csv?weeks=1" in links(page)
    one_of_each_kind = {re.sub(r"&(part|since|until|tier)=[^&]*", "", x): x for x in links(page)}
    for link in one_of_each_kind.values():
        assert lead.get(link).status_code == 200, link
    assert "Not tracked" in part(page, "escapes")

    figures = part(page, "figures")
    said = words(figures)
    assert "Catch rate 1 of 1 No clear change" in said
    assert "95% interval 20.7 to 100.0%" in said
    assert "Before: 0 of 1, 0.0% (0.0 to 79.3)" in said
    assert "Checked pulls are the riskier ones" in said
    now, before = (lead.get(link).text for link in links(figures)[:2])
    assert ("Later work" in now, "Earlier work" in now) == (True, False)
    assert ("Later work" in before, "Earlier work" in before) == (False, True)

    spots = part(page, "spot-checks")
    assert "1 Bypasses 0 Waivers 1 Catches not yet confirmed" in words(spots)
    assert "Slipped through" in lead.get(next(x for x in links(spots) if "bypassed" in x)).text


def test_a_check_keeps_its_tier_when_the_pull_grows(hub, forge, reviewer):
    number = hub.ready_pull()
    reviewer.report(number, severity="bug")
    reviewer.check(number)

    forge.push(number, NEW_FLOW)
    hub.sync()

    def catch_rate(tier):
        return words(part(every_tab(reviewer, tier=tier), "figures"))

    assert hub.pull(number).tier == "high"
    assert "Catch rate 1 of 1" in catch_rate("medium")
    assert "Catch rate No data" in catch_rate("high")


def test_tiers_run_highest_first_in_the_table_as_in_the_advice(hub, reviewer):
    reviewer.check(hub.ready_pull(files={"src/auth/session.py": "minutes = 5\n"}))
    reviewer.check(hub.ready_pull(files={"docs/note.md": "A note\n"}))

    page = every_tab(reviewer)

    assert re.findall(r'id="advice-(\w+)"', page) == ["high", "medium", "low"]
    assert re.findall(r'scope="row">(\w+)<', part(page, "groups")) == ["medium", "low"]


def test_filters_offer_only_what_the_viewer_may_see(hub, forge, reviewer, lead, admin):
    reviewer.check(hub.ready_pull())
    Team.objects.create(name="<Pair>").members.set([reviewer.user, lead.user])
    Team.objects.create(name="Trio").members.set([reviewer.user, lead.user, admin.user])
    Repository.objects.update(is_restricted=True)

    own, whole = (every_tab(person) for person in (reviewer, admin))

    assert "Trio" not in own
    assert options(whole, "team") == ["&lt;Pair&gt;", "Trio"]
    assert options(own, "reviewer") == ["reviewer"]
    assert {"reviewer", "lead", "admin"} <= set(options(whole, "reviewer"))
    assert (options(own, "repository"), options(whole, "repository")) == ([], [forge.path])
    assert ("Nothing to count" in own, "Nothing to count" in whole) == (True, False)
    assert reviewer.get("/reports/", reviewer="lead").status_code == 400


@pytest.mark.slow
def test_history_outlives_its_reviewer_and_repository_in_any_period(hub, forge, reviewer, lead):
    reviewer.check(hub.ready_pull())
    User.objects.filter(pk=reviewer.user.pk).update(is_active=False)
    Repository.objects.update(removed_at=clock.now())

    for params in (
        {"since": str(clock.now().date()), "group": "reviewer"},
        {"weeks": "520", "repository": forge.path},
        {"reviewer": "reviewer"},
    ):
        page = every_tab(lead, **params)
        assert "Open rate 1 of 1" in words(part(page, "figures")), params
        assert "<svg" in part(page, "open-rate"), params
    assert "Reviewer: reviewer (deactivated)" in page
    assert "This has no reviewer" in part(page, "backlog")


def test_an_empty_period_shows_its_days_and_zone_and_no_rate(lead):
    Site.objects.update_or_create(defaults={"time_zone": "Asia/Tokyo"})

    page = every_tab(lead, until="2024-03-24")

    assert "1 Jan to 24 Mar 2024 · Time zone: Asia/Tokyo" in words(page)
    assert "Check a pull from" in page
    assert not re.search(r"(?<![\d.])(0|100)(\.0)?%", words(page))


def test_a_bad_filter_names_its_cause_and_stays_in_the_form(reviewer):
    for params, cause in [
        ({"weeks": "0"}, "whole number"),
        ({"weeks": "9" * 30}, "whole number"),
        ({"since": "yesterday"}, "must be a date"),
        ({"until": "0001-01-01"}, "in the years"),
        ({"since": "2026-02-01", "until": "2026-01-01"}, "must not be after"),
        ({"agent": "a\0b"}, "plain text"),
        ({"everyone": "maybe"}, "1 or 0"),
        ({"group": "colour"}, "must be one of"),
        ({"repository": "no/such"}, "No connected repository"),
    ]:
        reply = reviewer.get("/reports/", **params)
        assert (reply.status_code, cause in reply.text) == (400, True), params
    assert '<option value="no/such" selected>' in reply.text
