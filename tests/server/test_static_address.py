import socket

import pytest

from reviewhub.config.errors import CannotStart
from reviewhub.server.address import ListenAddress
from reviewhub.server.static_address import StaticAddress, choose
from tests.installation import free_port

WEB = ListenAddress("localhost", "127.0.0.1", 8000)


@pytest.fixture
def chosen(settings, monkeypatch):
    def with_settings(base_url, address="", port=""):
        settings.BASE_URL = base_url
        monkeypatch.setenv("REVIEWHUB_STATIC_ADDRESS", address)
        monkeypatch.setenv("REVIEWHUB_STATIC_PORT", str(port))
        return choose(WEB)

    return with_settings


def test_on_one_machine_the_port_stays_the_same_unless_it_is_taken(chosen):
    usual = chosen(WEB.url)

    assert chosen(WEB.url) == usual
    with socket.create_server(("127.0.0.1", usual.port)):
        assert chosen(WEB.url).port != usual.port


def test_a_team_is_not_sent_to_localhost(chosen):
    assert chosen("https://reviews.example.com", port=8101) is None


def test_a_wildcard_must_be_under_another_domain(chosen):
    port = free_port()

    assert chosen("https://reviews.example.com", "https://*.example.net/", port) == StaticAddress(
        "127.0.0.1", port, "https://*.example.net"
    )
    with pytest.raises(CannotStart, match=r"shares the domain example\.com"):
        chosen("https://reviews.example.com", "https://*.static.example.com", port)


@pytest.mark.parametrize("port", ["http", "-1", "70000", "8000"])
def test_a_bad_port_names_its_setting(chosen, port):
    with pytest.raises(CannotStart, match="REVIEWHUB_STATIC_PORT must be"):
        chosen("http://127.0.0.1:8000", port=port)


def test_a_busy_port_names_its_setting(chosen):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(CannotStart, match=r"in use.*REVIEWHUB_STATIC_PORT"),
    ):
        chosen("http://127.0.0.1:8000", port=taken.getsockname()[1])
