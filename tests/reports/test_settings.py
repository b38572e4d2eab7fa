from datetime import UTC, date, datetime

from reviewhub.config import clock
from reviewhub.models import AuditEntry, ReportEntry, Site
from reviewhub.reports import queries as reports
from reviewhub.reports.actions import recounting
from reviewhub.system.jobs import dispatch
from tests.reports.advice_history import merged_pull, other_repository

TAB = "/settings/reports/"


def save(admin, zone="UTC", rate="2"):
    fields = {"time_zone": zone, "break_even_percent": rate, "digest_to_channels": "on"}
    return admin.client.post(TAB, fields)


def test_another_time_zone_moves_past_days_a_few_pulls_at_a_time(hub, admin, monkeypatch):
    monkeypatch.setattr(recounting, "PULLS_PER_TURN", 2)
    monkeypatch.setattr(recounting, "REST_SECONDS", 0)
    sunday_evening = datetime(2025, 3, 2, 20, tzinfo=UTC)
    removed = other_repository(hub, "sample/removed", removed_at=clock.now())
    for repository in [hub.repository()] * 5 + [removed]:
        merged_pull(repository, sunday_evening, reviewer=admin.user)
    on_monday = ReportEntry.objects.filter(figure="checks", day=date(2025, 3, 3))

    save(admin, "Asia/Tokyo", "3.5")
    dispatch.run_next()
    assert 0 < on_monday.count() <= 2
    assert "being counted again" in admin.get(TAB).text

    hub.work()
    week = reports.parse_filters(admin.user, {"since": "2025-03-03", "until": "2025-03-09"})
    assert reports.summary(admin.user, week).checks == 6
    assert "being counted again" not in admin.get(TAB).text
    audited = AuditEntry.objects.filter(event__startswith="reports.", actor=admin.user)
    assert sorted(audited.values_list("summary", flat=True)) == [
        "changed the break-even rate from 2% to 3.5%",
        "changed the report's time zone from UTC to Asia/Tokyo",
    ]

    # Changed again halfway, the later zone wins everywhere.
    save(admin, "UTC")
    dispatch.run_next()
    save(admin, "Pacific/Auckland")
    hub.work()
    assert on_monday.count() == 6


def test_bad_settings_are_refused_with_their_cause(admin):
    for zone in ("Mars/Olympus", "Europe", "../UTC", "localtime"):
        assert "There is no time zone" in save(admin, zone).text
    for rate in ("0", "-1", "51", "nan", "two", ""):
        assert save(admin, rate=rate).status_code == 422
    assert not Site.objects.exists()
