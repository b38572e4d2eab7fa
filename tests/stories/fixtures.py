"""The cast of most tests. `requester` is the person who opens the forge's pulls."""

from contextlib import ExitStack

import pytest

from reviewhub.config import rates
from reviewhub.models import Role
from reviewhub.policy.queries import policies
from tests.stories.hub import Hub
from tests.stories.person import Person


@pytest.fixture(autouse=True)
def _forget_policies():
    # A fresh database uses the same ids again.
    policies.of_version.cache_clear()


@pytest.fixture(autouse=True)
def _forget_callers():
    for rate in rates.ALL:
        rate.forget()


@pytest.fixture
def new_hub(db, forge):
    """With nothing connected."""
    with ExitStack() as stack:
        yield Hub(forge, stack)


@pytest.fixture
def hub(new_hub):
    new_hub.connect()
    return new_hub


@pytest.fixture
def reviewer(hub):
    return Person(hub, hub.add_user("reviewer", forge_login="sample-reviewer"))


@pytest.fixture
def requester(hub):
    return Person(hub, hub.add_user("requester", forge_login=hub.forge.author))


@pytest.fixture
def lead(hub):
    return Person(hub, hub.add_user("lead", Role.LEAD, forge_login="sample-lead"))


@pytest.fixture
def admin(hub):
    return Person(hub, hub.add_user("admin", Role.ADMIN))
