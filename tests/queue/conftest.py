import pytest

from reviewhub.models import User
from reviewhub.naming.domain.choice import Participation


@pytest.fixture
def never_named(reviewer):
    """For stories about pulls that are nobody's turn until they are taken."""
    User.objects.filter(pk=reviewer.user.pk).update(participation=Participation.NEVER)
