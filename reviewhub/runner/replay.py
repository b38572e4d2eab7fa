"""One replay: a fresh environment that nobody else can open, or a host's preview, and a browser."""

import asyncio
import logging
import secrets
import shutil
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

from aiohttp import web

from reviewhub.recipes.domain.recipe import Reach
from reviewhub.replays.domain.protocol import RunnerReplay, RunOutcome
from reviewhub.runner import tunnel
from reviewhub.runner.browser import Browser
from reviewhub.runner.engine import Engine
from reviewhub.runner.environment import ContainedEnvironment
from reviewhub.runner.errors import JobFailed
from reviewhub.runner.log import JobLog
from reviewhub.runner.network import Network, open_network
from reviewhub.runner.proxy.injection import Injection
from reviewhub.runner.proxy.static import StaticFiles

logger = logging.getLogger(__name__)

_LOG_LINES = 5


class ReplayJob:
    def __init__(self, engine: Engine, given: RunnerReplay, work_dir: Path) -> None:
        self.given, job = given, given.environment
        self.environment = ContainedEnvironment(engine, job, work_dir) if job else None
        self.is_building = True
        self._engine = engine
        self._label = f"reviewhub.replay={given.id}-{secrets.token_hex(6)}"
        self._stack = AsyncExitStack()

    async def play(
        self, browser: Browser, start: Callable[[ContainedEnvironment], Awaitable[None]]
    ) -> RunOutcome:
        """Call `stop` afterwards, whatever happens."""
        try:
            await browser.prepare()
            address, network = await self._open(start)
            self.is_building = False
            return await browser.play(self.given, address, network, self._label)
        except JobFailed as error:
            return RunOutcome.not_played(str(error))
        except Exception as error:
            logger.exception("Replay %s met a fault of the runner.", self.given.id)
            return RunOutcome.not_played(f"The runner failed ({type(error).__name__}).")
        finally:
            self.is_building = False

    async def stop(self) -> None:
        try:
            await self._stack.aclose()
            await self._engine.remove_containers(self._label)
        finally:
            if self.environment:
                await self.environment.stop()

    async def _open(
        self, start: Callable[[ContainedEnvironment], Awaitable[None]]
    ) -> tuple[str, Network]:
        if not (environment := self.environment):
            return self.given.preview_url, await self._network(self.given.preview_reach)
        try:
            await start(environment)
        except JobFailed as error:
            environment.log.say(str(error))
            end = "\n".join(environment.log.text.splitlines()[-_LOG_LINES:])[-1500:]
            raise JobFailed(f"Its environment did not start.\n{end}") from None
        if environment.network:
            return f"http://localhost:{environment.job.recipe.port}/", environment.network
        address = f"http://localhost:{tunnel.PROXY_PORT}/"
        site = await self._serve_files(environment, address)
        return address, await self._network(Reach.NOTHING, site)

    async def _network(self, reach: Reach, site: Path | None = None) -> Network:
        network = open_network(
            self._engine, reach=reach, label=self._label, log=JobLog(), site=site
        )
        return await self._stack.enter_async_context(network)

    async def _serve_files(self, environment: ContainedEnvironment, address: str) -> Path:
        assert environment.folder
        files = StaticFiles(environment.folder, is_app=bool(environment.job.recipe.build))
        respond = partial(files.respond, injection=Injection(environment.job, address.rstrip("/")))
        folder, server = self._engine.socket_folder(), web.Server(respond, access_log=None)
        self._stack.callback(shutil.rmtree, folder, ignore_errors=True)
        listener = await asyncio.get_running_loop().create_unix_server(server, folder / "s")
        self._stack.push_async_callback(server.shutdown, 1)
        self._stack.callback(listener.close)
        return folder / "s"
