import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from tests.installation import ROOT, free_port


def assert_refused(result, cause):
    assert result.returncode != 0
    assert result.stdout == ""
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert cause in result.stderr


def test_help_lists_the_commands_and_creates_nothing(install):
    hub = install(migrated=False)

    listed = {line.split()[0] for line in hub.run("--help").stdout.splitlines() if line}

    assert {"serve", "worker", "beat", "user", "token", "connect", "sync", "score"} <= listed
    assert not hub.data_dir.exists()


@pytest.mark.parametrize("args", [["score"], ["policy", "validate", "absent.toml"]])
def test_commands_without_a_database_never_load_django(install, args):
    hub = install(migrated=False)
    hub.env["PYTHONPROFILEIMPORTTIME"] = "1"

    imports = hub.run(*args).stderr

    assert "reviewhub.policy.domain" in imports
    assert "django" not in imports


def test_an_exported_policy_is_valid_and_a_broken_one_is_not(install):
    hub = install()
    (hub.directory / "good.toml").write_text(hub.run("policy", "export").stdout)
    (hub.directory / "bad.toml").write_text("[tiers")

    assert hub.run("policy", "validate", "good.toml").returncode == 0
    assert_refused(hub.run("policy", "validate", "bad.toml"), "bad.toml")
    assert_refused(hub.run("policy", "validate", "absent.toml"), "No such file")


@pytest.mark.parametrize(
    ("args", "cause"),
    [(["serv"], "'serv'"), (["serve", "--port", "http"], "--port"), (["beat"], "REDIS_URL")],
)
def test_a_bad_command_line_gets_one_line(install, args, cause):
    assert_refused(install().run(*args), cause)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("REVIEWHUB_BASE_URL", "reviews.example.com"),
        ("REVIEWHUB_BASE_URL", "https://example.com/reviews"),
        ("REVIEWHUB_POLL_SECONDS", "-1"),
        ("REVIEWHUB_POLL_SECONDS", "often"),
        ("REVIEWHUB_REDIS_URL", "redis://:hunter2@127.0.0.1:port/0"),
        ("REVIEWHUB_DATABASE_URL", "mysql://me:hunter2@127.0.0.1/hub"),
        ("REVIEWHUB_DATABASE_URL", "postgresql://me:hunter2@127.0.0.1/hub?prepared_statements=0"),
        ("REVIEWHUB_EMAIL_URL", "127.0.0.1:25"),
        ("REVIEWHUB_DATA_DIR", __file__),
    ],
)
def test_a_bad_setting_is_named_without_its_password(install, name, value):
    hub = install()
    hub.env[name] = value

    result = hub.run("sync")

    assert_refused(result, name)
    assert "hunter2" not in result.stderr


def test_an_unreachable_database_gets_one_line(install):
    hub = install()
    hub.env["REVIEWHUB_DATABASE_URL"] = f"postgresql://me@127.0.0.1:{free_port()}/hub"

    assert_refused(hub.run("sync"), "Cannot reach the database")


def test_empty_settings_count_as_unset_and_data_is_private(install):
    hub = install(migrated=False)
    for name in ("BASE_URL", "SECRET_KEY", "DATABASE_URL", "REDIS_URL", "POLL_SECONDS"):
        hub.env[f"REVIEWHUB_{name}"] = ""

    assert hub.run("sync").returncode == 0

    assert (hub.data_dir / "secret-key").exists()
    assert [p for p in [hub.data_dir, *hub.data_dir.rglob("*")] if p.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("postgres", [False, True])
def test_two_first_starts_at_once_migrate_once(install, postgres):
    hub = install(postgres=postgres, migrated=False)

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(hub.run, ["sync", "sync"]))

    assert [(result.returncode, result.stderr) for result in results] == [(0, ""), (0, "")]
    if postgres:
        database = psycopg.connect(hub.env["REVIEWHUB_DATABASE_URL"])
    else:
        database = sqlite3.connect(hub.data_dir / "reviewhub.sqlite3")
    with closing(database):
        applied = database.execute("SELECT name FROM django_migrations WHERE app = 'reviewhub'")
        assert sorted(name for (name,) in applied) == sorted(
            file.stem for file in (ROOT / "reviewhub/migrations").glob("0*.py")
        )


def test_manage_py_finishes_what_djangos_own_migrate_began(install):
    hub = install(migrated=False)

    for args in (["migrate", "contenttypes"], ["sync"]):
        subprocess.run([sys.executable, ROOT / "manage.py", *args], env=hub.env, check=True)

    with closing(sqlite3.connect(hub.data_dir / "reviewhub.sqlite3")) as database:
        assert ("reviewhub",) in database.execute("SELECT app FROM django_migrations").fetchall()
