"""The estimate, the tables by people and the ranking agree with the rows behind them."""

from datetime import timedelta

import pytest

from reviewhub.config import clock
from reviewhub.models import Escape, Team
from reviewhub.reports.actions import entries
from tests.data_migrations import run_step
from tests.escapes.test_escapes import record
from tests.reports.advice_history import merged_pull
from tests.reports.tabs import every_tab
from tests.reports.test_report_rows import rows_at, sheet, tables_for
from tests.reports.test_teams import words

pytestmark = pytest.mark.postgres


def low_pulls(hub, count, reviewer=None):
    at = clock.now() - timedelta(days=3)
    return [merged_pull(hub.repository(), at, "low", reviewer) for _ in range(count)]


def escape(lead, pulls):
    for pull in pulls:
        assert record(lead, pull, pull=pull.page_url).status_code == 302


def hidden(person):
    return words(every_tab(person), "hidden-bugs")


def test_the_low_tier_hides_at_least_its_confirmed_escapes(hub, lead):
    escape(lead, low_pulls(hub, 20)[:6])
    assert "At least 6 pulls with a bug 20 pulls merged unchecked" in hidden(lead)

    low_pulls(hub, 5, lead.user)

    # 0 of 5 is up to 43.45%.
    assert "At least 6 pulls with a bug, perhaps up to 9" in hidden(lead)
    lines = sheet(lead, "/reports/download/hidden-bugs.csv")
    assert [float(line["Value"]) for line in lines] == [20, 6, 0, 6, 6, 9]
    assert len(sheet(lead, "/reports/rows.csv", figure="sample", part="unchecked-escaped")) == 6

    lead.client.post(f"/escapes/{Escape.objects.first().pk}/dismiss/")
    assert "At least 5 pulls" in hidden(lead)


def test_a_drawn_pull_with_an_escape_is_not_clean(hub, lead):
    low_pulls(hub, 20)
    escape(lead, low_pulls(hub, 5, lead.user)[:1])

    # 1 of 5 is 3.6% to 62.4%.
    assert "About 4 pulls with a bug, likely 0 to 13" in hidden(lead)


def test_an_upgrade_counts_earlier_escapes(hub, lead):
    first, _ = low_pulls(hub, 2)
    escape(lead, [first])
    # As the release stored them: the escape is confirmed, and the pull counts as merely unchecked.
    Escape.objects.update(state="suggested")
    entries.recount(first)
    Escape.objects.update(state="confirmed")
    assert "Not known" in hidden(lead)

    run_step("0023_escapes_in_the_sample", "enqueue_recount")
    hub.work()

    assert "At least 1 pull with a bug 2 pulls merged unchecked" in hidden(lead)


def test_tables_by_people_drop_nothing_and_name_who_counts_twice(hub, reviewer, lead, admin):
    at = clock.now() - timedelta(days=40)
    pulls = [merged_pull(hub.repository(), at, reviewer=p.user) for p in (reviewer, lead, admin)]
    escape(lead, pulls[:1])
    merged_pull(hub.repository(), at, "low")
    Team.objects.create(name="Back").members.set([reviewer.user, lead.user])
    Team.objects.create(name="Front").members.set([lead.user])
    Team.objects.create(name="Idle")

    def table(*columns, **params):
        lines = sheet(lead, "/reports/download/groups.csv", **params)
        return [tuple(line[column] for column in columns) for line in lines]

    columns = ("Team", "Checks", "Escape rate: of", "Also counted in another team")
    assert table(*columns, group="team") == [
        ("Back", "2", "2", "lead"),
        ("Front", "1", "1", "lead"),
        ("Idle", "0", "", ""),
        ("In no team", "1", "1", ""),
        ("No reviewer", "0", "1", ""),
    ]
    assert "counts in each" in words(every_tab(lead, group="team"), "groups")
    assert table("Team", "Checks", group="team", reviewer="reviewer") == [("Back", "1")]
    assert table("Reviewer", "Escape rate: of", group="reviewer") == [
        (name, "1") for name in ("admin", "lead", "reviewer", "No reviewer")
    ]
    for *_, merges, _ in tables_for(lead, group="team")["groups"].rows[-2:]:
        assert rows_at(lead, merges.of_link) == 1


def test_a_cut_stops_short_of_a_tie_and_is_named_by_what_it_holds(hub, lead):
    def add(count, score):
        for each in range(count):
            catch = None if each else "Sample bug"
            pull = merged_pull(hub.repository(), clock.now(), reviewer=lead.user, catch=catch)
            pull.score = score
            pull.save(update_fields=["score"])
            entries.recount(pull)

    def cuts():
        lines = sheet(lead, "/reports/download/ranking.csv")
        return [(line["Cut"], line["Pulls"], line["Known bugs: percent"]) for line in lines]

    add(17, score=30)
    assert cuts() == []
    assert "too alike" in words(every_tab(lead), "ranking")

    add(3, score=70)
    assert cuts() == [("Riskiest 15%", "3", "50.0")]
