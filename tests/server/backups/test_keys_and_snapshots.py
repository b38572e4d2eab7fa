"""Through the commands, between installations that each made a secret key of their own."""

import sqlite3
import stat
from contextlib import closing
from zipfile import ZipFile

from tests.server.backups import files

RELEASED = files.KEPT / "sample-0013.zip"
READ_TOKEN = """
from reviewhub.models import Pull, Tracker
from reviewhub.models.fields import UnreadableSecret
try:
    print(Pull.objects.count(), Tracker.objects.get().token)
except UnreadableSecret:
    print(Pull.objects.count(), "unreadable")
"""
MAKE_RELEASED_DATABASE = """
from django.core.management import call_command
from django.db import connection
call_command("migrate", "reviewhub", "0013", verbosity=0)
with connection.cursor() as cursor:
    cursor.execute("INSERT INTO reviewhub_team (name) VALUES ('Sample team')")
"""


def test_the_key_is_beside_the_backup_and_only_the_credentials_need_it(install, tmp_path):
    backup, key = tmp_path / "nightly.zip", tmp_path / "nightly.zip.key"
    pulls = str(len(files.tables(RELEASED)["reviewhub_pull"]))
    first, second, third = install(), install(), install()
    assert first.run("restore", RELEASED).returncode == 0

    key.write_text("Notes")
    assert "left alone" in first.run("backup", backup).stderr
    key.unlink()
    assert first.run("backup", backup, "--without-key").returncode == 0
    assert not key.exists()
    assert str(key) in first.run("backup", backup).stdout

    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    with ZipFile(backup) as zipped:
        inside = b"".join(zipped.read(name) for name in zipped.namelist())
    for secret in (key, first.data_dir / "secret-key"):
        assert secret.read_bytes().strip() not in inside

    assert "credentials" not in second.run("restore", backup).stdout
    assert second.python(READ_TOKEN).split() == [pulls, files.TOKEN]

    key.write_text(files.manifest(RELEASED)["key"])
    assert "is not this backup's key" in third.run("restore", backup).stderr
    key.unlink()
    without = third.run("restore", backup)
    assert (without.returncode, "credentials were not restored" in without.stdout) == (0, True)
    assert third.python(READ_TOKEN).split() == [pulls, "unreadable"]


def test_sqlite_is_copied_before_it_is_migrated_or_else_not_migrated(install):
    hub = install(migrated=False)
    hub.python(MAKE_RELEASED_DATABASE)
    snapshot = hub.data_dir / "snapshot-0013.sqlite3"

    def newest_migration(path):
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("SELECT name FROM reviewhub_team").fetchall() == [
                ("Sample team",)
            ]
            newest = "SELECT max(name) FROM django_migrations WHERE app = 'reviewhub'"
            return database.execute(newest).fetchone()[0][:4]

    snapshot.mkdir()
    refused = hub.run("sync")
    assert (refused.returncode, "Not migrating" in refused.stderr) == (1, True)
    assert newest_migration(hub.data_dir / "reviewhub.sqlite3") == "0013"

    snapshot.rmdir()
    assert str(snapshot) in hub.run("sync").stderr
    assert hub.run("sync").stderr == ""

    assert (
        newest_migration(snapshot) == "0013" < newest_migration(hub.data_dir / "reviewhub.sqlite3")
    )
    assert list(hub.data_dir.glob("snapshot*")) == [snapshot]
    assert stat.S_IMODE(snapshot.stat().st_mode) == 0o600
