"""The adapter through which ReviewHub reaches a driver's forge."""

from dataclasses import replace

from reviewhub.forges.adapters.github.app_forge import InstallationForge
from reviewhub.forges.adapters.registry import open_forge
from tests.forges.github.app_driver import GitHubAppDriver


def open_adapter(driver, **changed_access):
    access = replace(driver.access, **changed_access)
    if not isinstance(driver, GitHubAppDriver):
        return open_forge(driver.kind, access)
    # No token expires within a test, so there is never a better one to be had.
    return InstallationForge(access, slug=driver.app.slug, renew=lambda refused: refused)
