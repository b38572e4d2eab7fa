"""A week worked by hand gives the same figures on the page, in the files and in the API."""

import csv
import re
from html import unescape

import pytest
from django.test import Client

from reviewhub.accounts.actions import tokens
from reviewhub.config import clock
from reviewhub.models import Scope
from tests.reports import worked_example
from tests.reports.tabs import every_tab

pytestmark = pytest.mark.postgres


# Escaped and merged, by the outcome's name in the API and on the page.
ESCAPES = {
    ("visited", "Signed with a visit"): (0, 7),
    ("unvisited", "Signed without a visit"): (1, 2),
    ("no_environment", "Signed with no environment"): (0, 1),
    ("not_required", "Not required"): (1, 1),
    ("bypassed", "Bypassed"): (0, 1),
}
NUMBERS = {
    "Catches": 4,
    "Confirmed catches": 3,
    "Findings on revisions that were not green": 2,
    "Sign-offs with no environment": 1,
    "Checks": 13,
    "Median minutes per check": 3,
    "Minutes per catch": 9.75,
}


def test_the_worked_example_gives_its_figures_everywhere(hub, forge, reviewer, lead):
    numbers = worked_example.play(hub, forge, reviewer)
    hub.wait(days=7)
    for letter in "CJ":
        form = {"pull": f"{forge.path}#{numbers[letter]}", "found_on": clock.now().date()}
        reply = lead.client.post("/escapes/new/", {**form, "title": "Escaped", "severity": "bug"})
        assert reply.status_code == 302
    hub.wait(days=33)
    lead.client.force_login(lead.user)

    check_the_page(lead)
    check_the_files(lead)
    check_the_api()


def check_the_page(lead):
    page = every_tab(lead)

    def cell(name):
        found = re.search(rf'<th scope="row">{name}</th>\s*<td[^>]*>(.*?)</td>', page)
        assert found, name
        return found[1]

    def behind(name):
        """For each link in the cell, the letters of the pulls in its list."""
        links = map(unescape, re.findall(r'href="(.*?)"', cell(name)))
        lists = (lines(lead, link.replace("/rows/", "/rows.csv")) for link in links)
        return ["".join(sorted(row["Title"] for row in rows)) for rows in lists]

    assert words(cell("Catch rate")) == "3 of 10, 30.0% (10.8 to 60.3)"
    assert words(cell("Open rate")) == "7 of 9, 77.8% (45.3 to 93.7)"
    assert words(cell("Escape rate")).startswith("2 of 12,")
    assert {name: float(words(cell(name))) for name in NUMBERS} == NUMBERS
    for (_, name), (escaped, merged) in ESCAPES.items():
        assert words(cell(name)).startswith(f"{escaped} of {merged},")
    advice = words(re.search(r'id="advice-medium"(.*?)id="advice-', page + 'id="advice-', re.S)[1])
    assert "Inconclusive" in advice
    assert not re.search("rubber stamp|scope creep", words(page), re.IGNORECASE)

    assert behind("Catch rate") == ["BEN", "ABCDEFGHIN"]
    assert behind("Open rate") == ["ABDFHMN", "ABCDFHIMN"]
    assert behind("Escape rate") == ["CJ", "ABCDFGHIJKMN"]
    assert behind("Catches") == ["BBEN"]
    assert behind("Confirmed catches") == ["BBE"]
    assert behind("Findings on revisions that were not green") == ["DM"]
    assert behind("Sign-offs with no environment") == ["G"]
    assert behind("Checks") == ["ABBCDDEFGHIMN"]


def check_the_files(lead):
    def table(name):
        rows = (list(row.values()) for row in lines(lead, f"/reports/download/{name}.csv"))
        return {first: rest for first, *rest in rows}

    summary, escapes, advice = table("summary"), table("escapes"), table("advice")

    assert summary["Catch rate"][:5] == ["3", "10", "30.0", "10.8", "60.3"]
    assert summary["Open rate"][:5] == ["7", "9", "77.8", "45.3", "93.7"]
    assert summary["Escape rate"][:2] == ["2", "12"]
    assert {name: float(summary[name][0]) for name in NUMBERS} == NUMBERS
    for (_, name), expected in ESCAPES.items():
        assert tuple(map(int, escapes[name][:2])) == expected
    conclusion, *_, warnings, _ = advice["medium"]
    assert (conclusion.lower(), warnings) == ("inconclusive", "")


def check_the_api():
    secret = tokens.add_token(name="Sample reader", scope=Scope.READ, repository=None)
    client = Client(headers={"Authorization": f"Bearer {secret}"})

    def rate(count, of, low, high):
        return pytest.approx({"count": count, "of": of, "low": low, "high": high}, abs=0.0005)

    def pair(found):
        return found["count"], found["of"]

    report = client.get("/api/v1/reports/summary").json()

    assert report["catch_rate"] == rate(3, 10, 0.108, 0.603)
    assert report["open_rate"] == rate(7, 9, 0.453, 0.937)
    assert pair(report["escape_rate"]) == (2, 12)
    assert {name: pair(found) for name, found in report["escape_rate_by_outcome"].items()} == {
        "waived": (0, 0),
        **{name: expected for (name, _), expected in ESCAPES.items()},
    }
    fields = (
        *("catches", "confirmed_catches", "findings_not_green", "sign_offs_without_environment"),
        *("checks", "median_minutes", "minutes_per_catch"),
    )
    assert [report[field] for field in fields] == list(NUMBERS.values())
    (advice,) = (each for each in report["advice"] if each["tier"] == "medium")
    assert advice["conclusion"].lower() == "inconclusive"
    assert not advice["rubber_stamp"]
    assert not advice["scope_creep"]


def lines(person, address):
    content = b"".join(person.get(address).streaming_content)
    return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))


def words(markup):
    return unescape(re.sub(r"<[^>]*>", "", markup))
