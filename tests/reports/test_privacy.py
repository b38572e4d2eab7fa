"""Figures about one reviewer are seen by that reviewer and by leads."""

from datetime import timedelta

import pytest
from django.test import Client

from reviewhub.accounts.actions import tokens
from reviewhub.config import clock
from reviewhub.models import Scope, Team
from reviewhub.reports.domain.figures import HABITS
from reviewhub.reports.web import tables
from tests.escapes.test_escapes import merge, record
from tests.reports.advice_history import merged_pull, other_repository
from tests.reports.tabs import every_tab
from tests.reports.test_report_rows import sheet
from tests.reports.test_teams import words

# 7.35 minutes, which nothing else on a page comes to.
COLLEAGUES_SECONDS = 441
DAY = timedelta(days=1)


@pytest.fixture
def colleague(hub):
    return hub.add_user("colleague")


@pytest.fixture
def crowd(hub, reviewer, colleague):
    """Four people check. The colleague is alone in their week, tier and repository."""
    for user in (reviewer.user, hub.add_user("third"), hub.add_user("fourth")):
        merged_pull(hub.repository(), clock.now(), reviewer=user, seconds=120)
    alone = other_repository(hub, "sample/alone", is_restricted=False)
    merged_pull(alone, clock.now() - 8 * DAY, "high", colleague, seconds=COLLEAGUES_SECONDS)


def narrowings():
    return [{"repository": "sample/alone"}, {"tier": "high"}, {"until": clock.now().date() - DAY}]


def summary(person, **params):
    lines = sheet(person, "/reports/download/summary.csv", **params)
    return {line["Figure"]: line["This period"] for line in lines}


def test_lists_of_how_people_check_hold_only_ones_own(hub, reviewer, colleague, lead):
    for user, seconds in [(reviewer.user, 6), (colleague, 12)]:
        for offered in (True, False):
            facts = {"seconds": seconds, "had_environment": offered}
            merged_pull(hub.repository(), clock.now(), reviewer=user, **facts)

    for figure in HABITS:
        own, whole = (sheet(each, "/reports/rows.csv", figure=figure) for each in (reviewer, lead))
        assert {line["Reviewer"] for line in own} == {"reviewer"}
        assert {line["Reviewer"] for line in whole} == {"reviewer", "colleague"}
    page = reviewer.get("/reports/rows/", figure="checks").text
    assert (">0.1<" in page, ">0.2<" in page, "Only your own" in page) == (True, False, True)


def test_no_filter_group_or_week_singles_out_a_colleague(crowd, reviewer, lead):
    for params in [*narrowings(), {"group": "repository"}, {"group": "reviewer"}]:
        assert "7.35" in every_tab(lead, **params), params
        assert "7.35" not in every_tab(reviewer, **params), params
    for name in tables.NAMES:
        file = reviewer.get(f"/reports/download/{name}.csv", group="repository").getvalue()
        assert b"7.35" not in file, name
    for params in narrowings():
        assert summary(reviewer, **params)["Open rate"] == "leads only"
        assert "Leads only" in words(every_tab(reviewer, **params), "opening")


def test_a_reviewer_sees_the_pool_and_their_own_but_no_total_to_subtract(crowd, reviewer, lead):
    pooled = summary(reviewer)
    assert (pooled["Open rate"], pooled["Median minutes per check"]) == ("4", "2.0")
    assert pooled["Minutes per catch"] == "leads only"

    def totals(person, **params):
        lines = sheet(person, "/reports/download/minutes.csv", **params)
        return [line["Total minutes"] for line in lines if line["Checks"] != "0"]

    assert totals(lead) == ["7.35", "6.0"]
    assert totals(reviewer) == ["leads only"] * 2
    assert totals(reviewer, reviewer="reviewer") == ["2.0"]
    assert 'href="/reports/?reviewer=reviewer"' in every_tab(reviewer)


def test_ones_own_checks_do_not_hide_a_colleague(hub, reviewer, colleague):
    for user in (reviewer.user, colleague):
        merged_pull(hub.repository(), clock.now(), reviewer=user)

    pair = summary(reviewer)
    assert pair["Open rate"] == pair["Median minutes per check"] == "leads only"


def test_only_leads_split_by_team(crowd, reviewer, colleague, lead):
    # Everyone but the colleague: the total less this row is theirs.
    rest = type(colleague).objects.exclude(pk=colleague.pk)
    Team.objects.create(name="Rest").members.set(rest)

    for params in ({"team": "Rest"}, {"group": "team"}):
        for address in ("/reports/", "/reports/download/groups.csv", "/reports/rows.csv"):
            assert reviewer.get(address, figure="catches", **params).status_code == 400
            assert lead.get(address, figure="catches", **params).status_code == 200
    assert reviewer.get("/reports/rows/", figure="catches", without="team").status_code == 400
    assert "By team" not in every_tab(reviewer)


def test_a_token_gets_no_team_and_no_time_of_a_few(crowd):
    secret = tokens.add_token(name="Sample", scope=Scope.READ, repository=None)
    client = Client(headers={"Authorization": f"Bearer {secret}"})

    def get(**params):
        return client.get("/api/v1/reports/summary", params)

    assert get().json()["median_minutes"] == 2
    assert "7.35" not in get(group="repository").text
    for params in narrowings():
        figures = get(**params).json()
        assert figures["checks"] == 1
        assert figures["total_minutes"] is figures["spot_checks"]["hasty_sign_offs"] is None
    assert get(group="team").status_code == 422


@pytest.mark.slow
def test_an_escapes_page_shows_the_time_to_the_reviewer_and_to_leads(
    hub, reviewer, colleague, lead
):
    number = hub.ready_pull()
    reviewer.visit(number, stay=90)
    reviewer.sign_off(number)
    address = record(lead, merge(hub, number)).url

    pages = [
        each.get(address).text for each in (reviewer.client, lead.client, hub.client(colleague))
    ]

    for figure in ("for 90 s", "1.5 min"):
        assert [figure in page for page in pages] == [True, True, False]
    assert all("Opened preview" in page for page in pages)
