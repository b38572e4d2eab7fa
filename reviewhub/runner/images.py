"""Building what one job runs: each service's image, or a static site."""

import hashlib
import json
import posixpath
import secrets
import shlex
import shutil
from asyncio.subprocess import DEVNULL
from dataclasses import replace
from pathlib import Path

from reviewhub.recipes.domain.compose import ComposeService
from reviewhub.recipes.domain.protocol import RunnerJob
from reviewhub.recipes.domain.recipe import RecipeKind
from reviewhub.runner import checkout, manifests
from reviewhub.runner.builder import build_image
from reviewhub.runner.containers import JobContainers, run_in_thread
from reviewhub.runner.dockerfile import full_image_name
from reviewhub.runner.engine import Engine
from reviewhub.runner.errors import JobFailed
from reviewhub.runner.log import JobLog
from reviewhub.runner.network import Network
from reviewhub.runner.services import main_service


class JobImages:
    def __init__(
        self, engine: Engine, job: RunnerJob, containers: JobContainers, log: JobLog
    ) -> None:
        # They outlive the job, as the next build's cache.
        self.tags: list[str] = []
        scope = hashlib.sha256(f"{engine.owner} {job.cache_scope}".encode()).hexdigest()[:32]
        self.scope_label = f"reviewhub.scope={scope}"
        # What a static recipe's build made.
        self.site: Path | None = None
        self._engine, self._job, self._recipe = engine, job, job.recipe
        self._containers, self._log = containers, log
        self._main = main_service(job)

    async def build(self, services: list[ComposeService]) -> list[ComposeService]:
        if not (
            self._recipe.install or self._recipe.build or any(service.build for service in services)
        ):
            return services
        async with self._containers.network(self._recipe.build_reach) as network:
            return [await self._build_service(service, network) for service in services]

    async def _build_service(self, service: ComposeService, network: Network) -> ComposeService:
        if service.build:
            tag = self._new_tag()
            await build_image(
                self._engine,
                service.build,
                root=self._containers.source,
                tag=tag,
                scope_label=self.scope_label,
                network=network,
                memory_mb=self._recipe.memory_mb,
                secrets=self._job.secrets,
                log=self._log,
            )
            service = replace(service, build=None, image=tag)
        if self._recipe.install and service.checkout_mounts and service.name == self._main:
            service = await self._install(service, network)
        if self._recipe.build and service.name == self._main:
            return await self._run_build_command(service, network)
        return service

    async def _install(self, service: ComposeService, network: Network) -> ComposeService:
        """Its image is named by all that goes into it, so no pull can spoil another's."""
        folder, command = self._containers.directory / "manifests", self._recipe.install
        files = await run_in_thread(manifests.copy, self._containers.source, folder)
        inputs = [self.scope_label, service.image, command, network.reach, files]
        key = json.dumps([*inputs, dict(service.environment)], sort_keys=True)
        tag = self._engine.image_prefix + hashlib.sha256(key.encode()).hexdigest()[:32]
        self.tags.append(tag)
        if await self._engine.run("images", "--quiet", f"--filter=reference={tag}"):
            self._log.say(f"Cached: {command}")
        else:
            container = await self._run_step("install", command, service, network, folder)
            await self._commit(container, tag)
        await run_in_thread(shutil.rmtree, folder)
        return await self._moved_to(tag, service)

    async def _run_build_command(self, service: ComposeService, network: Network) -> ComposeService:
        container = await self._run_step(
            "build", self._recipe.build, service, network, self._containers.source
        )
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
        container = f"{self._containers.name}.{step}"
        shell = replace(service, entrypoint=("sh",), command=(), environment={}, volumes=())
        await self._containers.create(container, shell, network, {}, root, takes_input=True)
        # Given as input, because an image keeps the variables of the container that it came from.
        variables = {**network.variables, **service.environment}
        exports = "".join(f"export {shlex.quote(f'{k}={v}')}\n" for k, v in variables.items())
        script = f"{exports}exec sh -c {shlex.quote(command)} </dev/null\n"
        self._log.say(f"$ {command}")
        attach = ("start", "--attach", "--interactive", container)
        if status := await self._engine.stream(*attach, log=self._log, script=script):
            raise JobFailed(self._containers.exit_message(f"The {step}", status))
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
        archive, site = self._containers.directory / "site.tar", self._containers.directory / "site"
        async with self._engine.process("cp", f"{container}:{folder}", "-", stderr=DEVNULL) as copy:
            assert copy.stdout
            with archive.open("wb") as file:
                while chunk := await copy.stdout.read(1024**2):
                    if file.write(chunk) and file.tell() > checkout.MAX_BYTES:
                        raise JobFailed(f"“{self._recipe.folder}” is over the limit of 1 GB.")
            if not await copy.wait():
                await run_in_thread(checkout.unpack, archive, site)
        archive.unlink()
        self.site = site / posixpath.basename(folder)
        if not self.site.is_dir():
            raise JobFailed(f"The build made no folder “{self._recipe.folder}”.")
        await self._engine.remove_containers(self._containers.label)

    def _new_tag(self) -> str:
        self.tags.append(f"{self._engine.image_prefix}{secrets.token_hex(8)}")
        return self.tags[-1]
