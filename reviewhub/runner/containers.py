"""Creating one job's containers, with their limits, volumes, variables and files."""

import asyncio
import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TypeVar

from reviewhub.recipes.domain.compose import ComposeService
from reviewhub.recipes.domain.protocol import RunnerJob
from reviewhub.recipes.domain.recipe import Reach
from reviewhub.runner import checkout
from reviewhub.runner.container_user import user_of
from reviewhub.runner.dockerfile import full_image_name
from reviewhub.runner.engine import Engine
from reviewhub.runner.errors import JobFailed
from reviewhub.runner.log import JobLog
from reviewhub.runner.network import Network, open_network

Result = TypeVar("Result")

_KILLED = 137
_ENGINE_VARIABLES = re.compile(r"(LD|DYLD|DOCKER|CONTAINERS?|PODMAN|XDG|SSL)_.*|PATH|HOME|TMPDIR")


class JobContainers:
    def __init__(self, engine: Engine, job: RunnerJob, work_dir: Path, log: JobLog) -> None:
        self.name = f"reviewhub-{job.id}-{secrets.token_hex(6)}"
        self.label = f"reviewhub.environment={self.name}"
        self.directory = work_dir.absolute() / self.name
        self.source = self.directory / "source"
        self._engine, self._recipe, self._log = engine, job.recipe, log
        self._volumes: set[str] = set()

    def network(
        self, reach: Reach, names: Sequence[str] = ()
    ) -> AbstractAsyncContextManager[Network]:
        port = self._recipe.port
        return open_network(
            self._engine, reach=reach, label=self.label, log=self._log, port=port, names=names
        )

    async def create(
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
        options = [f"--name={name}", f"--label={self.label}"]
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

        # The file's format has no line breaks, so such a value goes in the client's environment.
        long = {key: value for key, value in variables.items() if re.search(r"[\r\n]", value)}
        if refused := [key for key in long if _ENGINE_VARIABLES.fullmatch(key)]:
            raise JobFailed(f"The value of {refused[0]} must be a single line.")
        with NamedTemporaryFile("w", encoding="utf-8", dir=self.directory) as file:
            file.writelines(f"{k}\n" if k in long else f"{k}={v}\n" for k, v in variables.items())
            file.flush()
            options += [f"--env-file={file.name}", *network.options]
            image = full_image_name(service.image)
            await engine.run("create", *options, image, *command, variables=long)

        if service.checkout_mounts:
            # Copied, so that no container has a folder of the host.
            archive = self.directory / "files.tar"
            owner = await user_of(engine, name)
            await run_in_thread(checkout.pack, root, service.checkout_mounts, archive, owner)
            with archive.open("rb") as files:
                await engine.run("cp", "--archive=false", "-", f"{name}:/", stdin=files)
            archive.unlink()

    def exit_message(self, what: str, status: int) -> str:
        hint = f" It may have needed over {self._recipe.memory_mb} MB." if status == _KILLED else ""
        return f"{what} ended with status {status}.{hint}"

    async def _volume_options(self, service: ComposeService) -> list[str]:
        options = []
        for mount in service.volumes:
            if not mount.source:
                options.append(f"--volume={mount.target}")
                continue
            volume = f"{self.name}-{mount.source}"
            if volume not in self._volumes:
                self._volumes.add(volume)
                labels = (f"--label={self._engine.label}", f"--label={self.label}")
                await self._engine.run("volume", "create", *labels, volume)
            options.append(f"--volume={volume}:{mount.target}{':ro' if mount.is_read_only else ''}")
        return options


async def run_in_thread(work: Callable[..., Result], *arguments: object) -> Result:
    """A thread cannot be cancelled, and must not go on writing after `stop`."""
    task = asyncio.create_task(asyncio.to_thread(work, *arguments))
    try:
        return await asyncio.shield(task)
    finally:
        await asyncio.gather(task, return_exceptions=True)
