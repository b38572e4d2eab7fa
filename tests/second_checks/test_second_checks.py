import csv
import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from reviewhub.accounts.actions.tokens import add_token
from reviewhub.models import (
    EnvironmentJob,
    Escape,
    Pull,
    PullOpening,
    ReportEntry,
    Repository,
    Role,
    Scope,
    SecondCheck,
    Site,
)
from reviewhub.second_checks.actions import turns
from reviewhub.second_checks.queries.turns import newly_drawn
from tests.recipes.scripted_runner import SERVICE, ScriptedRunner, give_recipe
from tests.second_checks.stories import act, ask, person, signed_pull, switch


@pytest.fixture
def second(hub):
    return person(hub, "second")


@pytest.mark.postgres
def test_worked_example(hub, reviewer, lead, second):
    # Five pulls are signed off by two people, and all are checked again:
    #   1. nothing                            4. a bug that the first check had reported
    #   2. two bugs, after the merge: a miss  5. a note
    #   3. a blocker, before it: a miss
    # So 2 of 5, or 40%. With z = 1.96 and z² = 3.8415, Wilson's interval has its
    #   centre at (2 + 3.8415/2) / (5 + 3.8415) = 3.9207 / 8.8415 = 0.4434, and reaches
    #   1.96 * sqrt(2*3/5 + 3.8415/4) / 8.8415 = 2.8808 / 8.8415 = 0.3258 either way:
    # 11.8% to 76.9%.
    switch(lead, 100)
    found = [
        [],
        [("Total is wrong", "bug"), ("Back repeats it", "bug")],
        [("It crashes", "blocker")],
        [("Known flaw", "bug")],
        [("Odd colour", "note")],
    ]
    for place, findings in enumerate(found, start=1):
        first = reviewer if place % 2 else lead
        number = hub.ready_pull()
        (lead if place % 2 else reviewer).page(number)
        if place == 4:
            first.report(number, "Known flaw", severity="bug")
        first.check(number)
        if place == 2:
            hub.forge.merge(number)
        hub.sync()
        counted = ReportEntry.objects.exclude(figure__startswith="backlog").order_by("pk")
        before = sorted(counted.values_list("figure", "part", "pull", "reviewer"), key=str)
        assert ask(hub, number) == second.user
        for title, severity in findings:
            act(second, number, "findings", title=title, severity=severity)
        assert act(second, number, "submit", account="Ran it").status_code == 302
        assert sorted(counted.values_list("figure", "part", "pull", "reviewer"), key=str) == before
        assert hub.pull(number).verdict == ("blocked" if place == 3 else "passed")

    assert not second.user.human_checks.exists()
    assert set(Escape.objects.values_list("title", "state")) == {
        ("Total is wrong", "suggested"),
        ("Back repeats it", "suggested"),
    }
    page = reviewer.get("/reports/misses/").text
    assert "2 of 5" in page
    assert "40.0% (95% interval 11.8 to 76.9%)" in page
    overview = lead.get("/reports/").text
    assert '<a href="/reports/misses/rows/">2 of 5</a> second checks found' in overview
    assert "a missed bug: 40.0% (95% interval 11.8 to 76.9%)" in overview
    listed = reviewer.get("/reports/misses/rows/").text
    assert re.findall('<td data-unit="Found a missed bug">(Yes|No)</td>', listed) == [
        "No",
        "No",
        "Yes",
        "Yes",
        "No",
    ]
    assert "suggested by a second check" in lead.get("/escapes/").text
    assert table(lead, "second-checks")[1] == ["5", "2", "40.0", "11.8", "76.9"]
    rows = table(lead, "second-check-rows")
    assert [row[3] for row in rows[1:]] == ["No", "No", "Yes", "Yes", "No"]
    assert not {reviewer.user.username, lead.user.username} & {c for row in rows for c in row}
    assert from_api() == pytest.approx(
        {"count": 2, "of": 5, "low": 0.1176, "high": 0.7693}, abs=1e-4
    )

    for narrowed in ({"reviewer": reviewer.user.username}, {"checker": "independent"}):
        assert "whole team only" in lead.get("/reports/misses/", **narrowed).text
        assert "second checks found" not in lead.get("/reports/", **narrowed).text
        assert lead.get("/reports/download/second-check-rows.csv", **narrowed).status_code == 400
        assert lead.get("/reports/misses/rows/", **narrowed).status_code == 400
    assert table(lead, "second-checks", group="reviewer") == table(lead, "second-checks")

    Escape.objects.update(state="dismissed")
    assert from_api()["count"] == 1

    Repository.objects.update(is_restricted=True)
    assert "None in this period" in reviewer.get("/reports/misses/rows/").text


def table(viewer, name, **query):
    text = viewer.get(f"/reports/download/{name}.csv", **query).getvalue().decode("utf-8-sig")
    return list(csv.reader(text.splitlines()))


def from_api():
    token = add_token(
        name=f"Sample {Escape.objects.first().state}", scope=Scope.READ, repository=None
    )
    reply = Client().get("/api/v1/reports/summary", headers={"Authorization": f"Bearer {token}"})
    return reply.json()["second_checks"]


def test_one_persons_sign_offs_give_no_figure(hub, reviewer, lead, second):
    switch(lead, 100)
    number = signed_pull(hub, reviewer)
    ask(hub, number)
    assert act(second, number, "submit").status_code == 422
    act(second, number, "submit", account="Ran it")
    assert "more than one person" in lead.get("/reports/misses/").text


def test_while_off_nothing_is_recorded_shown_or_asked(hub, reviewer, second):
    number = hub.ready_pull()
    with CaptureQueriesContext(connection) as queries:
        pages = reviewer.page(number) + reviewer.get("/").text
    reviewer.check(number)
    turns.advance()
    assert "second-check" not in pages
    assert not [each for each in queries if re.search("pullopening|secondcheck", each["sql"])]
    assert not SecondCheck.objects.exists()


def test_everyone_is_told_and_switching_off_forgets(
    hub, reviewer, lead, second, settings, mailoutbox
):
    settings.EMAIL_CONFIGURED = True
    assert switch(reviewer, 100).status_code == 403
    assert switch(lead, 101).status_code == 422
    switch(lead, 100)
    hub.work()
    told = {mail.to[0] for mail in mailoutbox if "checked twice" in mail.subject}
    assert told >= {each.user.email for each in (reviewer, lead, second)}
    assert "records which pulls you open" in reviewer.get("/").text
    assert "which pulls you have opened" in reviewer.get("/you/record/").text
    number = hub.ready_pull()
    assert 'id="checked-again"' in reviewer.page(number)
    reviewer.check(number)
    ask(hub, number)
    assert reviewer.get(f"/pulls/{hub.pull(number).pk}/second-check/").status_code == 404

    switch(lead, 0)
    assert not PullOpening.objects.exists()
    assert second.get(hub.pull(number).get_absolute_url()).status_code == 200


def test_the_draw_is_fixed_and_near_its_share(hub, reviewer, lead):
    switch(lead, 20)
    signed_pull(hub, reviewer)
    site, drawn = Site.objects.get(), []
    for draw in [*range(200), *range(20)]:
        Pull.objects.update(draw=draw / 200)
        drawn.append(bool(newly_drawn(site)))
    assert drawn[200:] == drawn[:20]
    # 40 of 200 are expected, with a standard deviation of sqrt(200 * 0.2 * 0.8) = 5.7.
    assert 12 < sum(drawn[:200]) < 68
    assert any(drawn[40:200]), "It must not be the tier's own sample"


def test_it_passes_over_those_who_know_the_pull_and_moves_on(hub, reviewer, requester, lead):
    switch(lead, 100)
    onlooker = person(hub, "onlooker")
    number = signed_pull(hub, reviewer)
    onlooker.get(f"/pulls/{hub.pull(number).pk}/companion/")
    assert ask(hub, number) is None

    fresh = {each.user: each for each in (person(hub, f"fresh-{n}") for n in range(4))}
    declining = ask(hub, number)
    act(fresh[declining], number, "decline")
    silent = ask(hub, number)
    hub.wait(days=1)
    assert ask(hub, number) == silent
    hub.wait(days=4)
    last = ask(hub, number)
    assert len({declining, silent, last} & set(fresh)) == 3
    hub.wait(days=5)
    assert ask(hub, number) is None
    assert SecondCheck.objects.get().state == "lapsed"
    assert hub.pull(number).verdict == "passed"


def test_a_pull_from_before_the_switch_is_not_drawn(hub, reviewer, lead, second):
    signed_pull(hub, reviewer)
    hub.wait(hours=1)
    switch(lead, 100)
    turns.advance()
    assert not SecondCheck.objects.exists()


def test_a_push_withdraws_it(hub, reviewer, lead, second):
    switch(lead, 100)
    number = signed_pull(hub, reviewer)
    ask(hub, number)
    hub.forge.push(number, {"src/other.py": "OTHER = 1\n"})
    hub.sync()
    turns.advance()
    assert not SecondCheck.objects.exists()
    assert second.get(hub.pull(number).get_absolute_url()).status_code == 200


def test_its_environment_outlives_the_merge_and_goes_with_the_check(hub, reviewer, lead):
    second = person(hub, "second", Role.REVIEWER)
    switch(lead, 100)
    number = signed_pull(hub, reviewer)
    give_recipe(hub, **SERVICE)
    runner = ScriptedRunner(hub)
    runner.beat()
    ask(hub, number)
    act(second, number, "start")
    assert hub.forge.merge(number)
    hub.sync()

    assert runner.settle() == [hub.pull(number).head_sha]
    runner.finish()
    assert f"{runner.jobs[0]['label']}.localhost:9" in act(second, number, "open").text
    act(second, number, "submit")
    assert runner.settle() == []
    assert not EnvironmentJob.objects.exists()
