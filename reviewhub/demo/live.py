"""The shop, sample agent and sample runner, on threads that end with the serving process."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from django.conf import settings
from django.db import connection
from django.db.models import Value
from django.db.models.functions import Replace

from reviewhub.demo import agent, replays
from reviewhub.demo.open_pulls import scripted
from reviewhub.demo.shop.app import application
from reviewhub.models import Environment
from reviewhub.reviews.domain.visits import script_tag

logger = logging.getLogger(__name__)

HOST = "127.0.0.1"
TICK_SECONDS = 1


class _ShopServer(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def start() -> None:
    if not scripted().exists():
        return
    with_probe = partial(application, probe_tag=script_tag(settings.BASE_URL))
    shop = make_server(HOST, 0, with_probe, _ShopServer, _QuietHandler)
    _move_environments(to=f"http://{HOST}:{shop.server_port}/")
    replays.set_up()
    replays.beat()
    connection.close()
    threading.Thread(target=shop.serve_forever, name="shop", daemon=True).start()
    for turn in (agent.take_turn, replays.beat, replays.take_turn):
        threading.Thread(target=_repeat, args=(turn,), daemon=True).start()


def _move_environments(*, to: str) -> None:
    before = f"{agent.shop_url()}/"
    moved = Replace("url", Value(before), Value(to))
    Environment.objects.filter(url__startswith=before).update(url=moved)


def _repeat(turn: Callable[[], None]) -> None:
    while True:
        time.sleep(TICK_SECONDS)
        try:
            turn()
        except Exception:
            logger.exception("The sample agent or runner failed, and will try again")
