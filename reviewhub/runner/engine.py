"""Docker or Podman, through their command line. Arguments are lists, and never reach a shell."""

import asyncio
import os
import shutil
import signal
import tempfile
from asyncio.subprocess import DEVNULL, PIPE, STDOUT, Process
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from reviewhub.config import variables
from reviewhub.config.errors import CannotStart
from reviewhub.runner.errors import JobFailed
from reviewhub.runner.log import JobLog

ENGINES = ("podman", "docker")
RELAY_IMAGE = "docker.io/library/python:3.13-alpine"
PROXY_VARIABLES = tuple(
    spelling(f"{name}_proxy")
    for name in ("http", "https", "ftp", "all", "no")
    for spelling in (str.lower, str.upper)
)
# What images such as postgres and nginx need to set up their files and become their own user.
# Both engines grant these by default, and more.
_CAPABILITIES = (
    *("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL"),
    *("NET_BIND_SERVICE", "SETGID", "SETPCAP", "SETUID"),
)
_ANSWER_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Engine:
    program: str
    # Such as "Podman 5.4.2".
    description: str
    # Labels all that is made, so that nothing else on the engine is touched.
    owner: str
    # Some engines refuse to start a container with a limit that they cannot enforce.
    takes_memory_limit: bool = True
    takes_process_limit: bool = True
    takes_build_memory_limit: bool = True
    # Kept open by a build until it has cleaned up, even if the runner is killed.
    lock_descriptors: tuple[int, ...] = ()

    @classmethod
    async def find(cls, name: str | None = None, *, owner: str) -> Self:
        faults = []
        for candidate in [name] if name else ENGINES:
            if not (program := shutil.which(candidate)):
                continue
            engine = cls(program, candidate, owner)
            try:
                async with asyncio.timeout(_ANSWER_SECONDS):
                    # `docker` may be Podman under another name.
                    version = (await engine.run("--version")).replace(",", " ").split()
                    await engine.run("ps", "--quiet")
            except (JobFailed, TimeoutError) as error:
                faults.append(f"{candidate} does not answer: {str(error) or 'it timed out.'}")
            else:
                return cls(program, f"{version[0].title()} {version[2]}", owner)
        if faults:
            raise CannotStart(f"{' '.join(faults)} Start it, and check that this user may use it.")
        raise CannotStart(
            f"Found no {name or 'container engine'}, and a pull's code never runs without one. "
            "Install Podman (`apt install podman`, `brew install podman`) or Docker."
        )

    @property
    def is_podman(self) -> bool:
        return self.description.startswith("Podman")

    @property
    def relay_image(self) -> str:
        return variables.text("REVIEWHUB_RELAY_IMAGE") or RELAY_IMAGE

    @property
    def variables(self) -> dict[str, str]:
        """For the engine's client. No container gets them."""
        return {k: v for k, v in os.environ.items() if not k.startswith("REVIEWHUB_")}

    @property
    def label(self) -> str:
        return f"reviewhub.owner={self.owner}"

    def memory_options(self, megabytes: int) -> list[str]:
        limits = [f"--memory={megabytes}m", f"--memory-swap={megabytes}m"]
        return limits if self.takes_memory_limit else []

    def container_options(self, *, memory_mb: int, processes: int) -> list[str]:
        # Both engines would pass on the machine's proxy settings, which may hold a password.
        no_variables = (
            ["--http-proxy=false", "--env-host=false"]
            if self.is_podman
            else [f"--env={name}=" for name in PROXY_VARIABLES]
        )
        return [
            f"--label={self.label}",
            "--cap-drop=ALL",
            *(f"--cap-add={name}" for name in _CAPABILITIES),
            "--security-opt=no-new-privileges",
            # The runner reads the output as it comes, so it cannot fill the disk.
            "--log-driver=none",
            "--stop-timeout=0",
            "--no-healthcheck",
            *self.memory_options(memory_mb),
            *([f"--pids-limit={processes}"] if self.takes_process_limit else []),
            *no_variables,
        ]

    @asynccontextmanager
    async def process(
        self,
        *arguments: str,
        stdin: int | IO[bytes] = DEVNULL,
        stderr: int = STDOUT,
        variables: Mapping[str, str] = {},
    ) -> AsyncIterator[Process]:
        process = await asyncio.create_subprocess_exec(
            self.program,
            *arguments,
            stdin=stdin,
            stdout=PIPE,
            stderr=stderr,
            env={**self.variables, **variables},
            # Ctrl-C is for the runner, which then cleans up in order.
            start_new_session=True,
        )
        try:
            yield process
        finally:
            if process.returncode is None:
                # A client that is killed half-way can leave something that has no label yet.
                is_attached = arguments[0] in ("start", "exec")
                with suppress(TimeoutError):
                    await asyncio.wait_for(process.communicate(), 0 if is_attached else 5)
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.communicate()

    async def run(
        self, *arguments: str, stdin: int | IO[bytes] = DEVNULL, variables: Mapping[str, str] = {}
    ) -> str:
        async with self.process(
            *arguments, stdin=stdin, stderr=PIPE, variables=variables
        ) as client:
            output, errors = await client.communicate()
        if client.returncode:
            cause = " ".join(errors.decode(errors="replace").strip().splitlines()[-3:])
            raise JobFailed(cause or f"`{arguments[0]}` failed with status {client.returncode}.")
        return output.decode(errors="replace").strip()

    async def stream(
        self, *arguments: str, log: JobLog, prefix: str = "", script: str | None = None
    ) -> int:
        """Runs a command into the log, and returns its status. `script` is its input."""
        async with self.process(*arguments, stdin=DEVNULL if script is None else PIPE) as client:
            if client.stdin and script:
                client.stdin.write(script.encode())
                client.stdin.close()
            assert client.stdout
            await log.follow(client.stdout, prefix)
            return await client.wait()

    async def remove_containers(self, label: str) -> None:
        """With their volumes."""
        filters = (f"--filter=label={label}", "--quiet")
        if containers := (await self.run("ps", "--all", *filters)).split():
            await self.run("rm", "--force", "--volumes", *containers)
        if volumes := (await self.run("volume", "ls", *filters)).split():
            await self.run("volume", "rm", "--force", *volumes)

    async def remove_images(
        self, label: str, *, only: Collection[str] | None = None, spare_hours: int = 0
    ) -> None:
        """`only` names the tags to remove. Untagged images go too, unless recent or needed."""
        tags = await self.run("images", f"--filter=label={label}", "--format={{.Repository}}")
        # Someone's own image may be built on one of ours, and so carry its labels.
        ours = {tag for tag in tags.split() if tag.startswith(self.image_prefix)}
        if unwanted := ours if only is None else ours.intersection(only):
            await self.run("rmi", *sorted(unwanted))
        age = [f"--filter=until={spare_hours}h"] if spare_hours else []
        # A build that was stopped between two steps leaves containers that `ps` does not list.
        external = ["--external"] if self.is_podman else []
        await self.run("image", "prune", "--force", f"--filter=label={label}", *age, *external)

    @property
    def image_prefix(self) -> str:
        return f"localhost/reviewhub-{self.owner}-"

    def socket_folder(self) -> Path:
        """Not under the work directory, since a socket's path may have only 103 characters."""
        return Path(tempfile.mkdtemp(prefix=f"reviewhub-{self.owner}-"))

    async def remove_all(self) -> None:
        await self.remove_containers(self.label)
        await self.remove_images(self.label)
        for folder in Path(tempfile.gettempdir()).glob(f"reviewhub-{self.owner}-*"):
            shutil.rmtree(folder, ignore_errors=True)
