"""A pytest plugin that marks tests by the fixtures they use. pyproject.toml explains each mark."""

import pytest

# Each of these starts other programs.
SLOW_FIXTURES = {
    "chromium",
    "first_start",
    "gitea_server",
    "install",
    "podman",
    "podman_with_browser",
}


# Before `-m` selects.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")
        elif _commits(item):
            item.add_marker("postgres")


def _commits(item):
    """A test needs real transactions when it is about locks, threads or the schema."""
    mark = item.get_closest_marker("django_db")
    return "transactional_db" in item.fixturenames or (mark and mark.kwargs.get("transaction"))
