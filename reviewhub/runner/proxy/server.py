"""Listens, and routes each request by the first label of its host name."""

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any, Self

from aiohttp import web

from reviewhub.recipes.domain.admission import ENTRANCE
from reviewhub.recipes.domain.protocol import RunnerJob
from reviewhub.runner.proxy import guard, pages
from reviewhub.runner.proxy.injection import BEFORE_STYLE, BEFORE_STYLESHEET, Injection
from reviewhub.runner.proxy.static import StaticFiles
from reviewhub.runner.proxy.upstream import Upstream

HEADER_BYTES = 64 * 1024
_ADMITTED = web.RequestKey("admitted", bool)


@dataclass
class _Route:
    job: RunnerJob
    target: Upstream | StaticFiles
    used_at: float = field(default_factory=time.monotonic)
    requests: set[asyncio.Task[Any]] = field(default_factory=set)


class Proxy:
    """Serves on a thread of its own while it is entered. Any thread may call it.

    `scheme` is what browsers use: "https" behind something that ends TLS. `on_unknown` is
    called on another thread with a label that has no job, and may still add one.
    """

    def __init__(
        self,
        *,
        host: str,
        port: int,
        scheme: str = "http",
        on_unknown: Callable[[str], None] | None = None,
    ) -> None:
        self.port = port
        self._on_unknown = on_unknown
        self._host = host
        self._scheme = scheme
        self._guard = guard.Guard(scheme)
        self._routes: dict[int, _Route] = {}
        self._open = AsyncExitStack()

    def __enter__(self) -> Self:
        """Raises OSError if the port is busy."""
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="proxy", daemon=True)
        self._thread.start()
        try:
            self._wait_for(self._listen())
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        for job_id in list(self._routes):
            self.remove(job_id)
        self._wait_for(self._open.aclose())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def add(self, job: RunnerJob, target: Upstream | StaticFiles) -> None:
        route = self._routes.setdefault(job.id, _Route(job, target))
        route.job, route.target = job, target

    def remove(self, job_id: int) -> None:
        if route := self._routes.pop(job_id, None):
            self._wait_for(_cancel(route))

    def idle_seconds(self, job_id: int) -> float:
        route = self._routes.get(job_id)
        return time.monotonic() - route.used_at if route and not route.requests else 0

    def _wait_for(self, work: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _listen(self) -> None:
        application = web.Application()
        application.router.add_route("*", "/{path:(?s:.*)}", self._handle)
        application.on_response_prepare.append(_confine)
        runner = web.AppRunner(
            application,
            # It would hold tickets.
            access_log=None,
            auto_decompress=False,
            handler_cancellation=True,
            max_field_size=HEADER_BYTES,
            max_line_size=HEADER_BYTES,
            shutdown_timeout=1,
        )
        await runner.setup()
        self._open.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, self._host, self.port).start()
        self.port = runner.addresses[0][1]

    def _route_of(self, label: str) -> _Route | None:
        return next((one for one in list(self._routes.values()) if one.job.label == label), None)

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        label = request.host.partition(".")[0].lower()
        if self._on_unknown and not self._route_of(label):
            await asyncio.to_thread(self._on_unknown, label)
        if not (route := self._route_of(label)):
            return pages.refusal()
        if request.path == ENTRANCE:
            return self._guard.enter(request, route.job.admission_key)
        if (refusal := self._guard.refusal_for(request, route.job.admission_key)) is not None:
            return refusal
        request[_ADMITTED] = True
        _track(route)
        if request.path == BEFORE_STYLESHEET:
            return web.Response(text=BEFORE_STYLE, content_type="text/css")
        injection = Injection(route.job, f"{self._scheme}://{request.host}")
        return await route.target.respond(request, injection)


def _track(route: _Route) -> None:
    """Each request has a task of its own, which lasts until the reply is sent."""

    def finish(task: asyncio.Task[Any]) -> None:
        route.used_at = time.monotonic()
        route.requests.discard(task)

    if task := asyncio.current_task():
        route.requests.add(task)
        task.add_done_callback(finish)


async def _cancel(route: _Route) -> None:
    for task in route.requests:
        task.cancel()


async def _confine(request: web.Request, response: web.StreamResponse) -> None:
    if request.get(_ADMITTED):
        guard.confine(response.headers)
