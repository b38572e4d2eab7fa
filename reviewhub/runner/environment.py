"""One job's environment: started, seeded, watched and removed."""

import asyncio
import shutil
import time
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Callable
from contextlib import AsyncExitStack, closing, suppress
from pathlib import Path

from reviewhub.recipes.domain.compose import ComposeService, Healthcheck, StartCondition
from reviewhub.recipes.domain.protocol import RunnerJob
from reviewhub.recipes.domain.recipe import RecipeKind
from reviewhub.runner import checkout
from reviewhub.runner.containers import JobContainers, run_in_thread
from reviewhub.runner.engine import Engine
from reviewhub.runner.errors import JobFailed
from reviewhub.runner.images import JobImages
from reviewhub.runner.log import JobLog
from reviewhub.runner.network import RELAY_STOPPED, Network, cancel
from reviewhub.runner.services import main_service, services_of

ANSWER_SECONDS = 300


class ContainedEnvironment:
    def __init__(
        self,
        engine: Engine,
        job: RunnerJob,
        work_dir: Path,
        echo: Callable[[str], None] | None = None,
    ) -> None:
        self.job = job
        self.log = JobLog(job.secrets.values(), echo)
        # Once started, one of these is set, except for a shell.
        self.socket: Path | None = None
        self.folder: Path | None = None
        # What its services share. A static site has none.
        self.network: Network | None = None

        self._engine, self._recipe = engine, job.recipe
        self._containers = JobContainers(engine, job, work_dir, self.log)
        self.images = JobImages(engine, job, self._containers, self.log)
        self._main = main_service(job)
        self._is_shell = job.recipe.kind is RecipeKind.SHELL
        self._stack = AsyncExitStack()
        self._running: dict[str, asyncio.Task[None]] = {}
        self._faults: asyncio.Queue[str] = asyncio.Queue()

    async def start(self, archive: Path) -> None:
        """Returns once it is ready. Call `stop` afterwards, whatever happens."""
        starting = asyncio.create_task(self._start(archive))
        watching = asyncio.create_task(self.watch())
        try:
            minutes = self._recipe.build_minutes
            done, _ = await asyncio.wait(
                [starting, watching], timeout=minutes * 60, return_when=asyncio.FIRST_COMPLETED
            )
            if not done:
                raise JobFailed(f"It was not ready within the recipe's limit of {minutes} min.")
            await (watching if watching in done else starting)
        finally:
            await cancel(starting, watching)

    async def watch(self) -> None:
        """Raises once a service has crashed."""
        raise JobFailed(await self._faults.get())

    async def prompt(self, *, tty: bool = True) -> list[str]:
        """The command that opens a shell recipe's prompt. Run it with the engine's variables."""
        options = ["--interactive", *(["--tty"] if tty else [])]
        shell = ["sh", "-c", self._recipe.command] if self._recipe.command else ["sh"]
        return [self._engine.program, "exec", *options, self._container(self._main), *shell]

    async def stop(self) -> None:
        await cancel(*self._running.values())
        try:
            await self._stack.aclose()
            await self._engine.remove_containers(self._containers.label)
        finally:
            await asyncio.to_thread(shutil.rmtree, self._containers.directory, ignore_errors=True)

    async def _start(self, archive: Path) -> None:
        self._containers.directory.mkdir(mode=0o700, parents=True)
        for name in await run_in_thread(checkout.unpack, archive, self._containers.source):
            self.log.say(f"Left out {name}: it links to somewhere outside the checkout.")
        if not self._recipe.needs_engine:
            self.folder = checkout.locate(self._containers.source, self._recipe.folder)
            return
        services = services_of(self.job)
        if self._recipe.kind is RecipeKind.STATIC:
            await self.images.build(services)
            self.folder = self.images.site
        else:
            network = self._containers.network(
                self._recipe.run_reach, [each.name for each in services]
            )
            # Its relay starts during the build, which saves a second.
            opening = asyncio.create_task(self._stack.enter_async_context(network))
            try:
                await self._serve(await self.images.build(services), await opening)
            finally:
                await cancel(opening)
        await run_in_thread(shutil.rmtree, self._containers.source)

    async def _serve(self, services: list[ComposeService], network: Network) -> None:
        by_name = {service.name: service for service in services}
        network.relay.add_done_callback(lambda _: self._faults.put_nowait(RELAY_STOPPED))
        for service in services:
            variables = {**network.variables, **service.environment}
            container = self._container(service.name)
            await self._containers.create(
                container,
                service,
                network,
                variables,
                self._containers.source,
                takes_input=self._is_shell,
            )
            for name, condition in service.depends_on.items():
                await self._wait_for(by_name[name], condition)
            prefix = f"{service.name} | " if len(services) > 1 else ""
            self._running[service.name] = asyncio.create_task(self._run(service.name, prefix))

        if self._is_shell:
            await self._wait_for(by_name[self._main], StartCondition.STARTED)
        else:
            await self._wait_for_answer(network.socket)
            self.socket, self.network = network.socket, network
        if seed := self._recipe.seed:
            self.log.say(f"$ {seed}")
            command = ("exec", self._container(self._main), "sh", "-c", seed)
            if status := await self._engine.stream(*command, log=self.log):
                raise JobFailed(self._containers.exit_message("The seed command", status))

    def _container(self, service: str) -> str:
        return f"{self._containers.name}-{service}"

    async def _run(self, service: str, prefix: str) -> None:
        attach = ("start", "--attach", *(["--interactive"] if self._is_shell else []))
        stdin = PIPE if self._is_shell else DEVNULL
        async with self._engine.process(*attach, self._container(service), stdin=stdin) as client:
            assert client.stdout
            await self.log.follow(client.stdout, prefix)
            status = await client.wait()
        # Another service may be a task that ends, such as a migration.
        if status or service == self._main:
            self._faults.put_nowait(self._containers.exit_message(f"The service {service}", status))

    async def _wait_for(self, service: ComposeService, condition: StartCondition) -> None:
        container, running = self._container(service.name), self._running[service.name]
        if condition is StartCondition.COMPLETED:
            await asyncio.wait([running])
            return
        state = ("inspect", "--format={{.State.Running}}", container)
        while not running.done() and await self._engine.run(*state) != "true":
            await asyncio.sleep(0.1)
        if condition is StartCondition.HEALTHY and service.healthcheck:
            await self._wait_until_healthy(service.name, service.healthcheck)

    async def _wait_until_healthy(self, service: str, check: Healthcheck) -> None:
        """Asks more often than Compose would, and gives up no sooner."""
        deadline = time.monotonic() + check.start_period + check.interval * (check.retries + 1)
        while True:
            log = JobLog(self.job.secrets.values())
            with suppress(TimeoutError):
                async with asyncio.timeout(check.timeout):
                    test = ("exec", self._container(service), *check.test)
                    if not await self._engine.stream(*test, log=log):
                        return
            if time.monotonic() > deadline:
                raise JobFailed(f"{log.text[-2000:]}The service {service} did not become healthy.")
            await asyncio.sleep(min(check.interval, 0.5))

    async def _wait_for_answer(self, socket: Path) -> None:
        port = self._recipe.port
        self.log.say(f"Waiting for an answer on port {port}.")
        request = f"GET / HTTP/1.1\r\nHost: localhost:{port}\r\nConnection: close\r\n\r\n"
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                while True:
                    with suppress(ConnectionError, asyncio.IncompleteReadError):
                        reader, writer = await asyncio.open_unix_connection(socket)
                        with closing(writer):
                            writer.write(request.encode())
                            if await reader.readexactly(5) == b"HTTP/":
                                return
                    await asyncio.sleep(0.1)
        except TimeoutError:
            raise JobFailed(
                f"Nothing answered HTTP on port {port} within {ANSWER_SECONDS // 60} minutes."
            ) from None
