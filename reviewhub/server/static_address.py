"""Where `serve` provides static recipes that have no build."""

from contextlib import suppress
from dataclasses import dataclass

from django.conf import settings

from reviewhub.config import variables
from reviewhub.config.errors import CannotStart
from reviewhub.forges.domain import is_this_machine_only
from reviewhub.recipes.domain.addresses import address_fault
from reviewhub.server.address import ListenAddress, find_free

DEFAULT_PORT = 8101
_ADDRESS = "REVIEWHUB_STATIC_ADDRESS"
_PORT = "REVIEWHUB_STATIC_PORT"


@dataclass(frozen=True)
class StaticAddress:
    ip: str
    port: int
    # What browsers use. Empty for names under localhost.
    wildcard: str = ""


def choose(web: ListenAddress) -> StaticAddress | None:
    """None where no reviewer's browser could reach it. Runners then serve these recipes."""
    wildcard = variables.text(_ADDRESS).lower().rstrip("/")
    if wildcard and (fault := address_fault(wildcard, base_url=settings.BASE_URL)):
        raise CannotStart(f"{_ADDRESS}: {fault}")
    if not wildcard and not is_this_machine_only(settings.BASE_URL):
        return None
    given = variables.text(_PORT)
    if not given and not wildcard:
        return StaticAddress("127.0.0.1", _spare_port(web.port))
    given = given or str(DEFAULT_PORT)
    if not given.isdecimal() or not 0 < int(given) <= 65535 or int(given) == web.port:
        raise CannotStart(f"{_PORT} must be a port other than ReviewHub's own, not {given!r}.")
    return StaticAddress(web.ip, find_free(web.ip, int(given), option=_PORT).port, wildcard)


def _spare_port(web_port: int) -> int:
    """The same after a restart, so that open tabs go on working, and another for each server."""
    if (usual := 20_000 + web_port % 10_000) != web_port:
        with suppress(CannotStart):
            return find_free("127.0.0.1", usual).port
    return find_free("127.0.0.1", 0).port
