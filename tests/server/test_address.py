import pytest

from reviewhub.config.errors import CannotStart
from reviewhub.server.address import ListenAddress, find_free, use_for_links

EVERYWHERE = ListenAddress("0.0.0.0", "0.0.0.0", 8123)


@pytest.fixture(autouse=True)
def _restore(settings):
    # Assigning through the fixture is what makes it undo later changes.
    settings.ALLOWED_HOSTS = ["127.0.0.1"]


def test_listening_everywhere_answers_to_any_name_and_links_to_a_real_one(settings):
    use_for_links(EVERYWHERE)

    assert settings.BASE_URL == "http://127.0.0.1:8123"
    assert "*" in settings.ALLOWED_HOSTS


def test_a_stranger_cannot_choose_the_host_of_links_in_mail(settings):
    settings.EMAIL_CONFIGURED = True

    use_for_links(EVERYWHERE)

    assert "*" not in settings.ALLOWED_HOSTS


def test_an_impossible_port_is_refused():
    with pytest.raises(CannotStart, match="65535"):
        find_free("127.0.0.1", 70000)
