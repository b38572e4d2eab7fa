import pytest

from reviewhub.models import Team

SUMMARY = "/api/v1/reports/summary"


def test_one_catch_in_two_checked_pulls(caller, hub, reviewer):
    reviewer.report(hub.ready_pull())
    reviewer.check(hub.ready_pull())

    reply = caller("read").get(SUMMARY)

    # The Wilson 95% intervals for 1 of 2 and for 1 of 1.
    figures = reply.json()
    assert figures["catch_rate"] == pytest.approx(
        {"count": 1, "of": 2, "low": 0.0945, "high": 0.9055}, abs=1e-4
    )
    assert figures["open_rate"] == pytest.approx(
        {"count": 1, "of": 1, "low": 0.2065, "high": 1}, abs=1e-4
    )


def test_the_pages_filters_apply(caller, hub, reviewer):
    reviewer.report(hub.ready_pull())
    client = caller("read")

    assert client.get(SUMMARY, {"tier": "medium"}).json()["catches"] == 1
    assert client.get(SUMMARY, {"tier": "high"}).json()["catches"] == 0
    assert client.get(SUMMARY, {"until": "2001-01-01"}).json()["catches"] == 0


def test_a_bad_filter_is_named(caller):
    client = caller("read")
    for name, value in [("since", "yesterday"), ("weeks", "9" * 5000), ("agent", "\0")]:
        reply = client.get(SUMMARY, {name: value})
        assert reply.status_code == 422
        assert name in reply.json()["detail"]


def test_weeks_groups_and_the_period_before_have_the_same_figures(caller, hub, reviewer):
    reviewer.report(hub.ready_pull(), kind="edge_case")
    hub.wait(days=7)
    reviewer.sign_off_without_opening(hub.ready_pull())

    figures = caller("read").get(SUMMARY, {"weeks": "1", "group": "tier"}).json()

    assert (figures["catches"], figures["before"]["catches"]) == (0, 1)
    assert figures["before"]["catches_by_kind"]["edge_case"] == 1
    assert sum(week["sign_offs_by_grade"]["none"] for week in figures["weeks"]) == 1
    assert {group["key"]: group["checks"] for group in figures["groups"]} == {"medium": 1}
    assert figures["spot_checks"]["sign_offs_without_visit"] == 1
    assert figures["escape_rate"] is None
    assert figures["hidden_bugs"]["estimate"] is None
    medium = next(advice for advice in figures["advice"] if advice["tier"] == "medium")
    assert (medium["conclusion"], medium["confirmed_catch_rate"]["of"]) == ("Inconclusive", 2)


def test_a_token_gets_nothing_about_one_reviewer(caller, hub, reviewer):
    reviewer.check(hub.ready_pull())
    Team.objects.create(name="Alone").members.add(reviewer.user)
    client = caller("read")

    for params in ({"reviewer": "reviewer"}, {"group": "reviewer"}, {"team": "Alone"}):
        assert client.get(SUMMARY, params).status_code == 422
