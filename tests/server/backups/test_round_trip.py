"""Restoring drops and makes every table, so these few tests each cover a lot."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection

from reviewhub import models
from reviewhub.config import clock, data_dir
from reviewhub.core.actions.errors import Refused
from reviewhub.reports import queries as reports
from reviewhub.server.backups.making import back_up
from reviewhub.server.backups.restoring import restore
from tests.server.backups import files

pytestmark = pytest.mark.django_db(transaction=True)

NEWEST = files.kept()[-1]
# What a restore adds to, so that the forge is put right.
RESUMED = {"reviewhub_auditentry", "reviewhub_pullcomment", "reviewhub_work"}


def comparable(path):
    """Without what differs by design: ciphertext, and the order of keys in PostgreSQL's JSON."""
    tables = files.tables(path)
    for model in apps.get_app_config("reviewhub").get_models():
        for field in model._meta.concrete_fields:
            for row in tables[model._meta.db_table]:
                if field.get_internal_type() == "JSONField" and row[field.column] is not None:
                    row[field.column] = json.loads(row[field.column])
                elif field.column.startswith("sealed_"):
                    row[field.column] = bool(row[field.column])
    for row in tables["mfa_authenticator"]:
        row["data"] = sorted(json.loads(row["data"]))
    counted = files.manifest(path)["tables"]
    return {name: (counted[name]["last_id"], tables[name]) for name in tables.keys() - RESUMED}


def assert_holds_the_sample(made_at):
    """The figures are those of the worked example in tests/reports."""
    lead = models.User.objects.get(username="lead")
    repository = models.Repository.objects.earliest("pk")
    with clock.fixed_at(datetime.fromisoformat(made_at)):
        filters = reports.parse_filters(lead, {"repository": repository.full_name})
        figures = reports.report(lead, filters).figures
    rates = (figures.catch_rate, figures.open_rate, figures.escape_rate())
    assert [(rate.count, rate.of) for rate in rates] == [(3, 10), (7, 9), (2, 12)]
    assert figures.median_check_seconds == 180

    self_test = models.SelfTest.objects.get()
    assert (self_test.summary, self_test.steps) == (files.AWKWARD_TEXT, files.AWKWARD_JSON)
    assert self_test.received_at.isoformat() == files.MOMENT
    assert bytes(models.StoredReply.objects.get(key="sample").compressed_body) == files.EVERY_BYTE
    assert bytes(models.Screenshot.objects.get().content).startswith(b"\x89PNG")
    assert models.PastPull.objects.filter(change__isnull=True).count() == 1
    assert models.Tracker.objects.get().token == files.TOKEN
    assert lead.check_password("sample-password")


@pytest.mark.parametrize("path", files.kept(), ids=lambda path: path.name)
@pytest.mark.slow
@pytest.mark.ci
def test_a_kept_backup_opens_with_its_figures(path, client):
    restore(path)

    assert_holds_the_sample(files.manifest(path)["made_at"])
    assert models.Team.objects.create(name="Next").pk == files.DELETED_TEAM_ID + 1
    client.force_login(models.User.objects.get(username="lead"))
    page = client.get(models.Pull.objects.get(state="open").get_absolute_url())
    assert "Sample finding" in page.text
    assert f'href="{page.wsgi_request.path}"' in client.get("/").text


@pytest.mark.ci
def test_everything_survives_a_move_to_postgresql_and_back(install, tmp_path):
    there, back = tmp_path / "there.zip", tmp_path / "back.zip"
    postgres = install(postgres=True, migrated=False)

    for command in (("restore", NEWEST), ("backup", there)):
        result = postgres.run(*command)
        assert (result.returncode, result.stderr) == (0, "")
    refused = postgres.run("restore", NEWEST)
    restore(there)
    back_up(back, with_key=True)

    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "not empty" in refused.stderr
    assert stat.S_IMODE(there.stat().st_mode) == 0o600
    assert comparable(back) == comparable(there)
    # The kept file may be of an older schema, so only what it has is compared.
    old, new = files.tables(NEWEST), files.tables(back)
    for name in ("reviewhub_humancheck", "reviewhub_screenshot", "reviewhub_auditentry"):
        for before, after in zip(old[name], new[name][: len(old[name])], strict=True):
            assert before.items() <= after.items()
    assert_holds_the_sample(files.manifest(NEWEST)["made_at"])
    assert files.TOKEN not in str(new)


@pytest.mark.slow
def test_after_a_restore_the_forge_is_put_right_and_no_lease_or_session_lives_on(
    hub, forge, reviewer, tmp_path
):
    path = tmp_path / "backup.zip"
    number = hub.ready_pull()
    unread = forge.open_agent_pull()
    hub.deliver()
    models.PendingJob.objects.update(lease="held", leased_until=clock.now().replace(year=2200))
    back_up(path, with_key=False)
    models.PendingJob.objects.all().delete()
    reviewer.check(number)
    assert hub.status(number) == "success"
    call_command("flush", interactive=False)

    restore(path)

    assert (hub.status(number), hub.status(unread)) == ("pending", "pending")
    assert not models.PendingJob.objects.exclude(lease="").exists()
    assert len(forge.comments(number)) == 1
    assert "Signed off" not in forge.comments(number)[0][1]
    assert reviewer.get("/").status_code == 302
    assert models.AuditEntry.objects.filter(event="backup.restored").count() == 1


def test_a_backup_is_of_one_moment_and_holds_up_no_writer(lead, tmp_path):
    def add_a_team():
        models.Team.objects.create(name="Meanwhile").members.add(lead.user)
        connection.close()

    def between_two_tables(execute, sql, *rest):
        if 'FROM "reviewhub_team_members" ORDER BY' in sql:
            with ThreadPoolExecutor() as pool:
                pool.submit(add_a_team).result()
        return execute(sql, *rest)

    with connection.execute_wrapper(between_two_tables):
        back_up(tmp_path / "backup.zip", with_key=True)

    tables = files.tables(tmp_path / "backup.zip")
    assert lead.user.teams.count() == 1
    assert tables["reviewhub_team"] == tables["reviewhub_team_members"] == []


def test_a_backup_that_fails_leaves_the_last_good_one_and_nothing_else(new_hub, tmp_path):
    good, other = tmp_path / "good.zip", tmp_path / "notes.txt"
    good.write_bytes(NEWEST.read_bytes())
    other.write_text("Notes")

    def fill_the_disk(execute, sql, *rest):
        if 'FROM "reviewhub_visit" ORDER BY' in sql:
            raise OSError(28, "No space left on device")
        return execute(sql, *rest)

    with pytest.raises(Refused, match="nothing to back up"):
        back_up(good, with_key=True)
    new_hub.add_user("sample")
    with connection.execute_wrapper(fill_the_disk), pytest.raises(Refused, match="No space left"):
        back_up(good, with_key=True)
    for path, cause in ((other, "left alone"), (tmp_path, "left alone"), (other / "x", "Cannot")):
        with pytest.raises(Refused, match=cause):
            back_up(path, with_key=True)

    assert sorted(tmp_path.iterdir()) == [good, other]
    assert (good.read_bytes(), other.read_text()) == (NEWEST.read_bytes(), "Notes")


@pytest.mark.slow
def test_a_bad_file_is_refused_with_its_cause_and_changes_nothing(tmp_path, settings):
    whole, users = NEWEST.read_bytes(), "tables/reviewhub_user.jsonl"
    names = (tmp_path / f"{n}.zip" for n in range(99))

    def holding(content):
        (path := next(names)).write_bytes(content)
        return path

    def saying(**fields):
        return files.with_manifest(NEWEST, next(names), **fields)

    def with_users(change):
        return files.altered(NEWEST, next(names), users, change)

    at = whole.index(users.encode()) + 100
    migrations = files.manifest(NEWEST)["migrations"]
    cases = [
        (holding(b""), "damaged"),
        (holding(whole[:-30]), "damaged"),
        (holding(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]), "damaged"),
        (with_users(lambda text: text.partition("\n")[2]), "has 2 rows of 3"),
        (saying(tables={}), "damaged"),
        (saying(format=2), "format 2. Upgrade"),
        (saying(migrations=[*migrations, "9999_later"]), "migration 9999_later. Upgrade"),
        # Found only once the tables have been dropped, made again and filled.
        (with_users(lambda text: text.replace(", 1, true, ", ", 77, true, ")), "damaged"),
    ]
    models.Site.objects.create(pause_reason="Untouched")
    tables = connection.introspection.table_names()

    for path, cause in cases:
        with pytest.raises(Refused, match=cause):
            restore(path)
    settings.IS_DEMO = True
    with pytest.raises(Refused, match="is the demo's"):
        restore(NEWEST)

    assert connection.introspection.table_names() == tables
    assert models.Site.objects.get().pause_reason == "Untouched"
    assert not models.Pull.objects.exists()


@pytest.mark.slow
def test_the_demos_public_password_never_opens_a_real_server(tmp_path, settings):
    settings.DATA_DIR = tmp_path

    restore(files.with_manifest(NEWEST, tmp_path / "x.zip", is_demo=True, key=""))

    can_sign_in = models.User.objects.get(username="lead").check_password("sample-password")
    assert can_sign_in == data_dir.holds_demo(tmp_path) == (connection.vendor == "sqlite")
    with pytest.raises(models.fields.UnreadableSecret):
        _ = models.Tracker.objects.get().token
