import pytest
from django.test import Client

from reviewhub.accounts.actions.tokens import add_token
from reviewhub.models import Scope


@pytest.fixture
def caller(hub):
    """Makes a client that sends a new token."""

    def make(scope="ci", repository=None):
        secret = add_token(name="Sample", scope=Scope(scope), repository=repository)
        return Client(headers={"Authorization": f"Bearer {secret}"}, enforce_csrf_checks=True)

    return make
