"""A pytest plugin for migrated databases. Migrating takes seconds, so tests start from a copy."""

import fcntl
import hashlib
import os
import secrets
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg
import pytest
from django.db import connection

from tests.installation import ROOT, Installation

MIGRATE = """
from reviewhub.server import database
database.apply_migrations()
database.disconnect()
"""


@pytest.fixture(scope="session")
def sqlite_template(pytestconfig, tmp_path_factory):
    """Kept in pytest's cache, for all workers, until a migration or a dependency changes."""
    sources = [*sorted(ROOT.glob("reviewhub/migrations/*.py")), ROOT / "requirements/dev.txt"]
    digest = hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in sources))
    directory = pytestconfig.cache.mkdir("migrated")
    template = directory / f"{digest.hexdigest()}.sqlite3"
    with (directory / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not template.exists():
            for outdated in directory.glob("*.sqlite3"):
                outdated.unlink()
            first = Installation(tmp_path_factory.mktemp("template"), poll_seconds=0)
            first.python(MIGRATE)
            draft = directory / "draft"
            shutil.copy(first.database, draft)
            draft.replace(template)
    return template


@pytest.fixture(scope="session")
def postgres_template(tmp_path_factory):
    """The name of a migrated database."""
    with new_postgres_database() as url:
        first = Installation(tmp_path_factory.mktemp("template"), poll_seconds=0)
        first.env["REVIEWHUB_DATABASE_URL"] = url
        first.python(MIGRATE)
        yield urlsplit(url).path.removeprefix("/")


@pytest.fixture(scope="session")
def django_db_keepdb(request, django_db_modify_db_settings):
    """Overrides pytest-django's fixture, so that it finds SQLite's database migrated already."""
    if connection.vendor != "sqlite":
        return False
    template = request.getfixturevalue("sqlite_template")
    shutil.copy(template, connection.settings_dict["TEST"]["NAME"])
    return True


@contextmanager
def new_postgres_database(template="template1"):
    """Yields its URL."""
    server = (
        os.environ.get("TEST_POSTGRES_URL")
        or os.environ.get("REVIEWHUB_DATABASE_URL")
        or "postgresql://postgres@127.0.0.1:5432/postgres"
    )
    name = f"test_reviewhub_{secrets.token_hex(4)}"
    try:
        admin = psycopg.connect(server, autocommit=True, connect_timeout=5)
    except psycopg.OperationalError as error:
        pytest.skip(f"needs PostgreSQL (set TEST_POSTGRES_URL): {str(error).splitlines()[0]}")
    with admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
