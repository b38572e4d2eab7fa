import csv
import io
import re
from html import unescape
from urllib.parse import urlsplit

import pytest
from django.http import QueryDict

from reviewhub.config import clock
from reviewhub.core.web import listing
from reviewhub.escapes.actions import escapes
from reviewhub.escapes.domain.escapes import EscapeSource
from reviewhub.models import Team
from reviewhub.reports import queries as reports
from reviewhub.reports.domain.figures import Grouping
from reviewhub.reports.queries import rows
from reviewhub.reports.web import definitions, tables
from reviewhub.reviews.domain.findings import Severity

FORMULA = '=HYPERLINK("x") <b>Größe</b>'


def titles(person, **params):
    page = person.get("/reports/rows/", **params).text
    return [unescape(title) for title in re.findall(r'<a href="/pulls/\d+/">(.*?)</a>', page)]


def sheet(person, address, **params):
    reply = person.get(address, **params)
    assert reply.streaming
    assert reply["Content-Disposition"].startswith("attachment")
    return list(csv.DictReader(io.StringIO(reply.getvalue().decode("utf-8-sig"), newline="")))


def tables_for(person, **params):
    filters = reports.parse_filters(person.user, params)
    report = reports.report(person.user, filters)
    return tables.Tables(report, filters, listing.PageAddress("/reports/", params))


def rows_at(person, link):
    params = QueryDict(urlsplit(link).query).dict()
    selection = rows.parse_selection(params)
    assert definitions.of(selection).heading
    return rows.Rows(person.user, reports.parse_filters(person.user, params), selection).count()


def play(hub, forge, reviewer, lead):
    """Some work 40 days ago, and some today."""
    unopened = hub.ready_pull(title="Unopened")
    reviewer.sign_off_without_opening(unopened)
    fixed = hub.ready_pull(title="Fixed")
    lead.resolve(lead.report(fixed, "Accepted bug", severity="bug"), "accepted", "Rare")
    lead.check(fixed)
    for number in (unopened, fixed, hub.ready_pull(title="Old bypass")):
        forge.merge(number)
    hub.sync()
    hub.wait(days=40)
    escapes.record(
        pull=hub.pull(unopened),
        title="Totals are wrong",
        found_on=hub.pull(unopened).ended_at.date(),
        severity=Severity.BUG,
        link="",
        source=EscapeSource.BROWSER,
        actor=lead.user,
    )
    reviewer.report(hub.ready_pull(title="Open"), FORMULA)
    lead.waive(hub.ready_pull(title="Waived"), "The release cannot wait")
    forge.merge(hub.ready_pull(title="Fresh bypass"))
    persons = forge.open_pull(title="A person's")
    hub.make_ready(persons)
    reviewer.check(persons)
    hub.sync()


@pytest.mark.slow
def test_every_number_leads_to_exactly_that_many_rows(hub, forge, reviewer, lead):
    play(hub, forge, reviewer, lead)
    Team.objects.create(name="Pay & billing").members.add(reviewer.user)
    today = {"since": str(clock.now().date())}
    asked = [
        ({"weeks": "6"}, tables.NAMES),
        ({"weeks": "4"}, ["summary", "escapes", "advice"]),
        ({**today, "reviewer": "reviewer", "tier": "medium"}, ["summary", "catch_rate"]),
        *(({"group": grouping, "everyone": "1"}, ["groups"]) for grouping in Grouping),
    ]

    promised = {}
    for params, names in asked:
        found = tables_for(lead, **params)
        for cell in (cell for name in names for row in found[name].rows for cell in row):
            # A median is a float, and opens the rows that it was taken over.
            if cell.link and isinstance(cell.value, int):
                assert promised.setdefault(cell.link, cell.value) == cell.value, cell.link
            if cell.rate:
                assert promised.setdefault(cell.of_link, cell.rate.of) == cell.rate.of

    assert sum(map(bool, promised.values())) > 60
    assert {link: rows_at(lead, link) for link in promised} == promised

    spot_checks = {
        name.text: titles(lead, **QueryDict(urlsplit(cell.link).query).dict())
        for name, cell in tables_for(lead)["spot_checks"].rows
    }
    assert spot_checks == {
        "Sign-offs without a visit": ["Unopened"],
        "Sign-offs in under 20 seconds": ["Unopened"],
        "Bypasses": ["Fresh bypass", "Old bypass"],
        "Waivers": ["The release cannot wait"],
        "Catches not yet confirmed": [FORMULA],
    }
    summary = {line["Figure"]: line for line in sheet(lead, "/reports/download/summary.csv")}
    # The Wilson interval of 1 in 3.
    assert list(summary["Escape rate"].values())[1:6] == ["1", "3", "33.3", "6.1", "79.2"]


@pytest.mark.slow
def test_a_list_is_paged_and_its_file_is_whole(hub, reviewer, lead, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    number = hub.ready_pull()
    for person, title in [(reviewer, "First"), (lead, "Second"), (reviewer, FORMULA)]:
        person.report(number, title)
        hub.wait(seconds=1)

    assert titles(lead, figure="catches") == [FORMULA, "Second"]
    assert titles(lead, figure="catches", page=2) == ["First"]
    assert "<b>Größe" not in lead.get("/reports/rows/", figure="catches").text
    lines = sheet(lead, "/reports/rows.csv", figure="catches", page=2)
    assert [(line["Finding"], line["Reviewer"]) for line in lines] == [
        (f"'{FORMULA}", "reviewer"),
        ("Second", "lead"),
        ("First", "reviewer"),
    ]

    # A reviewer is shown no name but their own.
    lines = sheet(reviewer, "/reports/rows.csv", figure="catches")
    assert [line["Reviewer"] for line in lines] == ["reviewer", "", "reviewer"]
    assert "<td>lead</td>" in lead.get("/reports/rows/", figure="catches").text
    assert "<td>lead</td>" not in reviewer.get("/reports/rows/", figure="catches").text


def test_a_small_sample_shows_its_interval_and_escapes_start_untracked(hub, reviewer):
    reviewer.check(hub.ready_pull())

    summary = {name.text: cell.words for name, cell, _ in tables_for(reviewer)["summary"].rows}

    assert summary["Catch rate"] == "0 of 1, 0.0% (0.0 to 79.3)"
    assert summary["Open rate"] == "1 of 1, 100.0% (20.7 to 100.0)"
    assert summary["Escape rate"] == "Not tracked"
    assert summary["Minutes per catch"] == "No data"


def test_every_table_has_a_file_even_with_nothing_to_count(reviewer):
    for name in tables.NAMES:
        reply = reviewer.get(f"/reports/download/{name.replace('_', '-')}.csv", weeks=1)
        assert b"," in reply.getvalue().splitlines()[0]
    assert reviewer.get("/reports/download/salaries.csv").status_code == 404


def test_a_bad_address_is_refused_with_its_cause(reviewer, lead):
    for params, cause in [
        ({}, "'figure' must be one of"),
        ({"figure": "catches", "part": "visited"}, "'part' must be confirmed, unconfirmed"),
        ({"figure": "ranked-pulls", "min_score": "-1"}, "from 0 to 100"),
        ({"figure": "checks", "min_score": "5"}, "goes only with ranked-pulls"),
        ({"figure": "checks", "merged": "any"}, "goes only with merges"),
        ({"figure": "checks", "reviewer": "lead"}, "only by that reviewer and by leads"),
    ]:
        for address in ("/reports/rows/", "/reports/rows.csv"):
            reply = reviewer.get(address, **params)
            assert reply.status_code == 400
            assert cause in unescape(reply.text)
    assert reviewer.get("/reports/download/summary.csv", reviewer="lead").status_code == 400
