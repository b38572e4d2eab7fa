"""A pytest plugin for what lies outside the test process: data, a browser, whole installations."""

import os
import secrets
import shutil
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.installation import ROOT, Installation

INSTALLATIONS = pytest.StashKey[list]()
# Keep Chromium from calling its maker's servers.
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
NO_DATA_SETS = "needs the public data sets in ../shared"


def pytest_addoption(parser):
    parser.addoption(
        "--database-only",
        action="store_true",
        help="run only the tests that use the database and no browser, as on a second database",
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("--database-only"):
        config.hook.pytest_deselected(items=[item for item in items if not _uses_database(item)])
        items[:] = filter(_uses_database, items)


def _uses_database(item):
    fixtures = {"db", "transactional_db", "live_server"}
    uses_it = item.get_closest_marker("django_db") or fixtures.intersection(item.fixturenames)
    # What a browser adds does not depend on the database, and takes most of the time.
    return uses_it and "browser" not in item.fixturenames


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = _fail_a_skip_in_ci((yield))
    if report.failed:
        for installation in item.stash.get(INSTALLATIONS, []):
            report.sections.append((f"Logs of {installation.url}", installation.logs()))
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))


def _fail_a_skip_in_ci(report):
    is_skip = report.skipped and not hasattr(report, "wasxfail")
    # CI can install a program, but not the data sets.
    if os.environ.get("CI") and is_skip and NO_DATA_SETS not in report.longrepr[-1]:
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def shared_dir():
    directory = ROOT.parent / "shared"
    if not directory.is_dir():
        pytest.skip(NO_DATA_SETS)
    return directory


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import expect, sync_playwright

    # A busy machine can take longer than the default five seconds.
    expect.set_options(timeout=20_000)

    # Playwright keeps an event loop on this thread, which Django mistakes for async code. The
    # variable is never unset, as the test database may be dropped while that loop is still here.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture(scope="session")
def migrated_database(tmp_path_factory):
    first = Installation(tmp_path_factory.mktemp("template"), poll_seconds=0)
    assert first.run("sync").returncode == 0
    return first.data_dir / "reviewhub.sqlite3"


@pytest.fixture
def install(request, tmp_path_factory):
    """Makes installations. With `postgres`, each gets a new database and a Redis of its own."""
    with ExitStack() as cleanup:

        def make(postgres=False, poll_seconds=1, migrated=True):
            installation = Installation(tmp_path_factory.mktemp("install"), poll_seconds)
            request.node.stash.setdefault(INSTALLATIONS, []).append(installation)
            if postgres:
                if not shutil.which("redis-server"):
                    pytest.skip("needs redis-server on PATH")
                installation.env["REVIEWHUB_DATABASE_URL"] = cleanup.enter_context(_new_database())
            elif migrated:
                installation.template = request.getfixturevalue("migrated_database")
            cleanup.callback(installation.stop)
            if postgres:
                installation.redis = installation.start_redis()
            return installation

        yield make


@contextmanager
def _new_database():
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
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
