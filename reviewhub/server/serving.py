from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.urls import get_resolver, reverse
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from reviewhub.accounts.queries.setup import has_admin
from reviewhub.config import data_dir, logs, variables
from reviewhub.server import database, static_address, static_files, web_process
from reviewhub.server.address import ListenAddress, find_free, use_for_links
from reviewhub.system.actions import setup


def serve(*, host: str, port: int, say: Callable[[str], None]) -> None:
    """Needs a migrated database. `say` prints one line for the person who started the server."""
    logs.capture_strays()
    static_files.collect()
    # Loads every view now, so that the first request is quick and a broken one stops the start.
    get_resolver().check()
    address = find_free(host, port)
    use_for_links(address)
    static = static_address.choose(address)
    data_dir.remember_base_url(settings.DATA_DIR, settings.BASE_URL)
    for line in _greeting(address):
        say(line)
    database.disconnect()
    Granian(
        "reviewhub",
        address=address.ip,
        port=address.port,
        interface=Interfaces.ASGINL,
        websockets=False,
        log_level=LogLevels.error,
        # This replaces its own handlers, which write raw text to standard output.
        log_dictconfig=logs.configuration(),
        workers_kill_timeout=web_process.GRACE_SECONDS + 3,
    ).serve(target_loader=partial(web_process.load, address, static), wrap_loader=False)


def _greeting(address: ListenAddress) -> list[str]:
    """Everything that is printed at the start. Links are made from `settings.BASE_URL`."""
    lines = [f"ReviewHub is at {settings.BASE_URL}/ (Ctrl-C stops it)"]
    lines.append(f"Data directory: {settings.DATA_DIR}")
    if address.is_everywhere and not variables.base_url():
        lines.append("Set REVIEWHUB_BASE_URL to the address that others use, so that links work.")
    if settings.REDIS_URL:
        lines.append("Background work is left to `reviewhub worker` and `reviewhub beat`.")
    return lines + _first_admin_hint()


def _first_admin_hint() -> list[str]:
    if has_admin():
        return []
    link = f"{settings.BASE_URL}{reverse('setup:admin')}?key={setup.renew_link()}"
    return ["", "No admin yet. Open this set-up link within an hour:", f"  {link}"]
