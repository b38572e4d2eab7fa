"""A pytest plugin for what lies outside the test process: data, a browser, whole installations."""

import os
import shutil
from contextlib import ExitStack

import pytest

from tests.databases import new_postgres_database
from tests.installation import ROOT, Installation

INSTALLATIONS = pytest.StashKey[list]()
# Keep Chromium from calling its maker's servers.
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    # Answers the browser's prompt about what to capture.
    "--auto-select-tab-capture-source-by-title=Preview to capture",
]
NO_DATA_SETS = "needs the public data sets in ../shared"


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
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    return program


@pytest.fixture(scope="session")
def browser(chromium):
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
                template = request.getfixturevalue("postgres_template") if migrated else "template1"
                url = cleanup.enter_context(new_postgres_database(template))
                installation.env["REVIEWHUB_DATABASE_URL"] = url
            elif migrated:
                installation.template = request.getfixturevalue("sqlite_template")
            cleanup.callback(installation.stop)
            if postgres:
                installation.redis = installation.start_redis()
            return installation

        yield make
