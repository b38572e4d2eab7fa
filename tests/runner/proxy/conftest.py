import asyncio
import tempfile
import threading
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest
from aiohttp import web

from reviewhub.recipes.domain.admission import entrance_url
from reviewhub.recipes.domain.protocol import RunnerJob
from reviewhub.recipes.domain.recipe import Recipe, RecipeKind
from reviewhub.runner.proxy.server import Proxy
from reviewhub.runner.proxy.static import StaticFiles
from reviewhub.runner.proxy.upstream import Upstream


class Site:
    """One environment behind the proxy, and a client that plays a browser."""

    def __init__(self, proxy, job, domain):
        self.job, self.port = job, proxy.port
        self.host = f"{job.label}.{domain}:{proxy.port}"
        self.origin = f"http://{self.host}"
        self.cookie = ""

    def link(self, page="/", now=None):
        key = self.job.admission_key
        return entrance_url(self.origin, admission_key=key, page=page, now=now or datetime.now(UTC))

    def enter(self, link=None):
        reply = self.get(httpx.URL(link or self.link()).raw_path.decode())
        self.cookie = reply.headers.get("Set-Cookie", "").partition(";")[0]
        return reply

    def get(self, path="/", headers=None, method="GET", stream=False, **options):
        headers = {"Host": self.host, "Cookie": self.cookie, "Accept": "text/html"} | (
            headers or {}
        )
        request = httpx.Request(
            method,
            f"http://127.0.0.1:{self.port}",
            headers=headers,
            extensions={"target": path.encode(), "timeout": {"read": 20}},
            **options,
        )
        reply = httpx.HTTPTransport(verify=False).handle_request(request)
        if not stream:
            reply.read()
        return reply


@pytest.fixture
def proxy():
    with Proxy(host="127.0.0.1", port=0) as running:
        yield running


@pytest.fixture
def serve(proxy):
    """Serves a folder, or an aiohttp handler on a socket. The site's client is admitted."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    runners, sites = [], []

    async def listen(handler, socket):
        server = web.Server(handler, handler_cancellation=True)
        runners.append(web.ServerRunner(server, shutdown_timeout=0.1))
        await runners[-1].setup()
        await web.UnixSite(runners[-1], socket).start()

    def add(target, domain="localhost", through=proxy, **fields):
        number = len(sites) + 1
        if isinstance(target, Path):
            target = StaticFiles(target)
        elif callable(target):
            socket = Path(folder, str(number))
            asyncio.run_coroutine_threadsafe(listen(target, socket), loop).result()
            target = Upstream(socket)
        job = RunnerJob(
            id=number,
            sha="c0ffee1" + "0" * 33,
            label=f"pull-{number}",
            cache_scope="shop",
            recipe=Recipe(kind=RecipeKind.STATIC),
            admission_key=f"{number}" * 40,
            **fields,
        )
        through.add(job, target)
        sites.append(Site(through, job, domain))
        sites[-1].enter()
        return sites[-1]

    # pytest's own folders are too long for a socket's name.
    with tempfile.TemporaryDirectory() as folder:
        yield add
        for runner in runners:
            asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
