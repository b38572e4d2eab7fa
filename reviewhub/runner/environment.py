"""One job's containers: built, started, seeded, watched and removed."""

import asyncio
import hashlib
import json
import posixpath
import re
import secrets
import shlex
import shutil
import time
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TypeVar

from reviewhub.recipes.domain.compose import ComposeService, Healthcheck, StartCondition
from reviewhub.recipes.domain.protocol import RunnerJob
from reviewhub.recipes.domain.recipe import Reach, RecipeKind
from reviewhub.runner import checkout, manifests
from reviewhub.runner.builder import build_image
from reviewhub.runner.container_user import user_of
from reviewhub.runner.dockerfile import full_image_name
from reviewhub.runner.engine import Engine
from reviewhub.runner.errors import JobFailed
from reviewhub.runner.log import JobLog
from reviewhub.runner.network import RELAY_STOPPED, Network, cancel, open_network
from reviewhub.runner.services import main_service, services_of

Result = TypeVar("Result")

ANSWER_SECONDS = 300
_KILLED = 137
_STEERS_THE_CLIENT = re.compile(r"(LD|DYLD|DOCKER|CONTAINERS?|PODMAN|XDG|SSL)_.*|PATH|HOME|TMPDIR")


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
        # The tags that it made. They outlive it, as the next build's cache.
        self.images: list[str] = []
        scope = hashlib.sha256(f"{engine.owner} {job.cache_scope}".encode()).hexdigest()[:32]
        self.scope_label = f"reviewhub.scope={scope}"

        self._engine, self._recipe = engine, job.recipe
        self._name = f"reviewhub-{job.id}-{secrets.token_hex(6)}"
        self._label = f"reviewhub.environment={self._name}"
        self._directory = work_dir.absolute() / self._name
        self._root = self._directory / "source"
        self._main = main_service(job)
        self._is_shell = job.recipe.kind is RecipeKind.SHELL
        self._stack = AsyncExitStack()
        self._running: dict[str, asyncio.Task[None]] = {}
        self._volumes: set[str] = set()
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
            await self._engine.remove_containers(self._label)
        finally:
            await asyncio.to_thread(shutil.rmtree, self._directory, ignore_errors=True)

    async def _start(self, archive: Path) -> None:
        self._directory.mkdir(mode=0o700, parents=True)
        for name in await self._on_disk(checkout.unpack, archive, self._root):
            self.log.say(f"Left out {name}: it links to somewhere outside the checkout.")
        if not self._recipe.needs_engine:
            self.folder = checkout.locate(self._root, self._recipe.folder)
            return
        services = services_of(self.job)
        if self._recipe.kind is RecipeKind.STATIC:
            await self._build_all(services)
        else:
            network = self._network(self._recipe.run_reach, [each.name for each in services])
            # Its relay starts during the build, which saves a second.
            opening = asyncio.create_task(self._stack.enter_async_context(network))
            try:
                await self._serve(await self._build_all(services), await opening)
            finally:
                await cancel(opening)
        await self._on_disk(shutil.rmtree, self._root)

    async def _build_all(self, services: list[ComposeService]) -> list[ComposeService]:
        if not (
            self._recipe.install or self._recipe.build or any(service.build for service in services)
        ):
            return services
        async with self._network(self._recipe.build_reach) as network:
            return [await self._build(service, network) for service in services]

    def _network(
        self, reach: Reach, names: Sequence[str] = ()
    ) -> AbstractAsyncContextManager[Network]:
        port = self._recipe.port
        return open_network(
            self._engine, reach=reach, label=self._label, log=self.log, port=port, names=names
        )

    async def _build(self, service: ComposeService, network: Network) -> ComposeService:
        if service.build:
            tag = self._new_tag()
            await build_image(
                self._engine,
                service.build,
                root=self._root,
                tag=tag,
                scope_label=self.scope_label,
                network=network,
                memory_mb=self._recipe.memory_mb,
                secrets=self.job.secrets,
                log=self.log,
            )
            service = replace(service, build=None, image=tag)
        if self._recipe.install and service.checkout_mounts and service.name == self._main:
            service = await self._install(service, network)
        if self._recipe.build and service.name == self._main:
            return await self._run_build_command(service, network)
        return service

    async def _install(self, service: ComposeService, network: Network) -> ComposeService:
        """Its image is named by all that goes into it, so no pull can spoil another's."""
        folder, command = self._directory / "manifests", self._recipe.install
        files = await self._on_disk(manifests.copy, self._root, folder)
        inputs = [self.scope_label, service.image, command, network.reach, files]
        key = json.dumps([*inputs, dict(service.environment)], sort_keys=True)
        tag = self._engine.image_prefix + hashlib.sha256(key.encode()).hexdigest()[:32]
        self.images.append(tag)
        if await self._engine.run("images", "--quiet", f"--filter=reference={tag}"):
            self.log.say(f"Cached: {command}")
        else:
            container = await self._run_step("install", command, service, network, folder)
            await self._commit(container, tag)
        await self._on_disk(shutil.rmtree, folder)
        return await self._moved_to(tag, service)

    async def _run_build_command(self, service: ComposeService, network: Network) -> ComposeService:
        container = await self._run_step("build", self._recipe.build, service, network, self._root)
        if self._recipe.kind is RecipeKind.STATIC:
            await self._copy_out(container, service.working_dir)
            return service
        tag = self._new_tag()
        await self._commit(container, tag)
        return replace(await self._moved_to(tag, service), checkout_mounts=())

    async def _run_step(
        self, step: str, command: str, service: ComposeService, network: Network, root: Path
    ) -> str:
        """Returns its container."""
        container = f"{self._name}.{step}"
        shell = replace(service, entrypoint=("sh",), command=(), environment={}, volumes=())
        await self._create(container, shell, network, {}, root, takes_input=True)
        # Given as input, because an image keeps the variables of the container that it came from.
        variables = {**network.variables, **service.environment}
        exports = "".join(f"export {shlex.quote(f'{k}={v}')}\n" for k, v in variables.items())
        script = f"{exports}exec sh -c {shlex.quote(command)} </dev/null\n"
        self.log.say(f"$ {command}")
        attach = ("start", "--attach", "--interactive", container)
        if status := await self._engine.stream(*attach, log=self.log, script=script):
            raise JobFailed(self._ended(f"The {step}", status))
        return container

    async def _commit(self, container: str, tag: str) -> None:
        labels = (f"--change=LABEL {label}" for label in (self._engine.label, self.scope_label))
        await self._engine.run("commit", *labels, container, tag)

    async def _moved_to(self, tag: str, service: ComposeService) -> ComposeService:
        """A committed image would start its step's shell, so the first image's command is kept."""
        if service.entrypoint is None:
            image = full_image_name(service.image)
            inspect = ("image", "inspect", "--format={{json .Config}}", image)
            config = json.loads(await self._engine.run(*inspect))
            command = service.command or tuple(config.get("Cmd") or ())
            entrypoint = tuple(config.get("Entrypoint") or ())
            service = replace(service, entrypoint=entrypoint, command=command)
        return replace(service, image=tag)

    async def _copy_out(self, container: str, working_dir: str) -> None:
        folder = posixpath.normpath(posixpath.join(working_dir, self._recipe.folder))
        archive, site = self._directory / "site.tar", self._directory / "site"
        async with self._engine.process("cp", f"{container}:{folder}", "-", stderr=DEVNULL) as copy:
            assert copy.stdout
            with archive.open("wb") as file:
                while chunk := await copy.stdout.read(1024**2):
                    if file.write(chunk) and file.tell() > checkout.MOST_BYTES:
                        raise JobFailed(f"“{self._recipe.folder}” is over the limit of 1 GB.")
            if not await copy.wait():
                await self._on_disk(checkout.unpack, archive, site)
        archive.unlink()
        self.folder = site / posixpath.basename(folder)
        if not self.folder.is_dir():
            raise JobFailed(f"The build made no folder “{self._recipe.folder}”.")
        await self._engine.remove_containers(self._label)

    def _new_tag(self) -> str:
        self.images.append(f"{self._engine.image_prefix}{secrets.token_hex(8)}")
        return self.images[-1]

    async def _serve(self, services: list[ComposeService], network: Network) -> None:
        by_name = {service.name: service for service in services}
        network.relay.add_done_callback(lambda _: self._faults.put_nowait(RELAY_STOPPED))
        for service in services:
            variables = {**network.variables, **service.environment}
            container = self._container(service.name)
            await self._create(
                container, service, network, variables, self._root, takes_input=self._is_shell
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
                raise JobFailed(self._ended("The seed command", status))

    def _container(self, service: str) -> str:
        return f"{self._name}-{service}"

    async def _create(
        self,
        name: str,
        service: ComposeService,
        network: Network,
        variables: Mapping[str, str],
        root: Path,
        *,
        takes_input: bool,
    ) -> None:
        engine, recipe = self._engine, self._recipe
        options = [f"--name={name}", f"--label={self._label}"]
        # Docker lets `--env` win over the file, so a proxy setting must not be blanked here.
        options += [
            option
            for option in engine.container_options(
                memory_mb=recipe.memory_mb, processes=recipe.processes
            )
            if option.removeprefix("--env=").removesuffix("=") not in variables
        ]
        options += await self._volume_options(service)
        if service.working_dir:
            options.append(f"--workdir={service.working_dir}")
        if service.user:
            options.append(f"--user={service.user}")
        command = list(service.command or ())
        if service.entrypoint is not None:
            if not (command := [*service.entrypoint, *command]):
                raise JobFailed("The image has no command of its own. Give the recipe one.")
            options.append(f"--entrypoint={command.pop(0)}")
        if takes_input:
            options.append("--interactive")

        # The file's format has no line breaks, so such a value goes through the client's own.
        long = {key: value for key, value in variables.items() if re.search(r"[\r\n]", value)}
        if refused := [key for key in long if _STEERS_THE_CLIENT.fullmatch(key)]:
            raise JobFailed(f"The value of {refused[0]} must be a single line.")
        with NamedTemporaryFile("w", encoding="utf-8", dir=self._directory) as file:
            file.writelines(f"{k}\n" if k in long else f"{k}={v}\n" for k, v in variables.items())
            file.flush()
            options += [f"--env-file={file.name}", *network.options]
            image = full_image_name(service.image)
            await engine.run("create", *options, image, *command, variables=long)

        if service.checkout_mounts:
            # Copied, so that no container has a folder of the host.
            archive = self._directory / "files.tar"
            owner = await user_of(engine, name)
            await self._on_disk(checkout.pack, root, service.checkout_mounts, archive, owner)
            with archive.open("rb") as files:
                await engine.run("cp", "--archive=false", "-", f"{name}:/", stdin=files)
            archive.unlink()

    async def _volume_options(self, service: ComposeService) -> list[str]:
        options = []
        for mount in service.volumes:
            if not mount.source:
                options.append(f"--volume={mount.target}")
                continue
            volume = f"{self._name}-{mount.source}"
            if volume not in self._volumes:
                self._volumes.add(volume)
                labels = (f"--label={self._engine.label}", f"--label={self._label}")
                await self._engine.run("volume", "create", *labels, volume)
            options.append(f"--volume={volume}:{mount.target}{':ro' if mount.is_read_only else ''}")
        return options

    async def _run(self, service: str, prefix: str) -> None:
        attach = ("start", "--attach", *(["--interactive"] if self._is_shell else []))
        stdin = PIPE if self._is_shell else DEVNULL
        async with self._engine.process(*attach, self._container(service), stdin=stdin) as client:
            assert client.stdout
            await self.log.follow(client.stdout, prefix)
            status = await client.wait()
        # Another service may be a task that ends, such as a migration.
        if status or service == self._main:
            self._faults.put_nowait(self._ended(f"The service {service}", status))

    def _ended(self, what: str, status: int) -> str:
        hint = f" It may have needed over {self._recipe.memory_mb} MB." if status == _KILLED else ""
        return f"{what} ended with status {status}.{hint}"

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

    @staticmethod
    async def _on_disk(work: Callable[..., Result], *arguments: object) -> Result:
        """A thread cannot be cancelled, and must not go on writing after `stop`."""
        task = asyncio.create_task(asyncio.to_thread(work, *arguments))
        try:
            return await asyncio.shield(task)
        finally:
            await asyncio.gather(task, return_exceptions=True)
