"""Where the server listens, and the address that its links use."""

import errno
import ipaddress
import socket
from dataclasses import dataclass

from django.conf import settings

from reviewhub.config import variables
from reviewhub.config.errors import CannotStart


@dataclass(frozen=True)
class ListenAddress:
    host: str
    ip: str
    port: int

    @property
    def is_everywhere(self) -> bool:
        return ipaddress.ip_address(self.ip).is_unspecified

    @property
    def link_host(self) -> str:
        if self.is_everywhere:
            return "[::1]" if ":" in self.ip else "127.0.0.1"
        return f"[{self.host}]" if ":" in self.host else self.host

    @property
    def url(self) -> str:
        return f"http://{self.link_host}:{self.port}"


def find_free(host: str, port: int, option: str = "--port") -> ListenAddress:
    """Refuses a busy port, which granian would share silently. Port 0 means any free one."""
    if not 0 <= port <= 65535:
        raise CannotStart(f"The port must be between 0 and 65535, not {port}.")
    try:
        # IPv4 first: that is what "localhost" means to most clients.
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, target = min(found, key=lambda entry: entry[0])
        if settings.IS_DEMO and not ipaddress.ip_address(target[0]).is_loopback:
            raise CannotStart(
                f"{settings.DATA_DIR} holds the demo, whose passwords are public, "
                "so it is served on loopback only."
            )
        with socket.socket(family) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(target)
            return ListenAddress(host, *probe.getsockname()[:2])
    except UnicodeError as error:
        raise CannotStart(f"{host!r} is not a host name.") from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CannotStart(
                f"Port {port} is already in use. Pick another with {option}."
            ) from error
        raise CannotStart(f"Cannot listen on {host}:{port}: {error.strerror}.") from error


def use_for_links(address: ListenAddress) -> None:
    if variables.base_url():
        return
    settings.BASE_URL = address.url
    settings.CSRF_TRUSTED_ORIGINS = [address.url]
    # Listening everywhere, we cannot know our names. But a password reset mail takes its link
    # from the request's host, so with mail on, a stranger must not get to choose that.
    any_name = address.is_everywhere and not settings.EMAIL_CONFIGURED
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, "*" if any_name else address.link_host]
