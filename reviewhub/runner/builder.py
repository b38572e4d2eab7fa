"""Builds an image from a Dockerfile of the checkout."""

import asyncio
import sys
from asyncio.subprocess import PIPE, STDOUT
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from reviewhub.recipes.domain.compose import ComposeBuild
from reviewhub.recipes.domain.recipe import Reach
from reviewhub.runner import build_guard, checkout, dockerfile
from reviewhub.runner.engine import PROXY_VARIABLES, Engine
from reviewhub.runner.errors import JobFailed
from reviewhub.runner.log import JobLog
from reviewhub.runner.network import Network

_MAX_DOCKERFILE_BYTES = 1024**2
_PODMAN_GRACE_SECONDS = 15


async def build_image(
    engine: Engine,
    build: ComposeBuild,
    *,
    root: Path,
    tag: str,
    scope_label: str,
    network: Network,
    memory_mb: int,
    secrets: Mapping[str, str],
    log: JobLog,
) -> None:
    source = checkout.locate(root, build.dockerfile)
    if not source.is_file() or source.stat().st_size > _MAX_DOCKERFILE_BYTES:
        raise JobFailed(f"“{build.dockerfile}” is not a file of at most 1 MB.")
    text = dockerfile.prepare(
        source.read_text("utf-8-sig", "replace"),
        labels=[engine.label, scope_label],
        arguments=build.args,
        may_reach_anything=network.reach is Reach.ANYTHING,
    )
    # BuildKit can neither join a network nor limit memory. Docker's classic builder does both.
    uses_buildkit = not engine.is_podman and network.reach is Reach.ANYTHING
    with TemporaryDirectory(dir=root.parent) as scratch:
        (Path(scratch) / "Dockerfile").write_text(text, "utf-8")
        options = [f"--file={scratch}/Dockerfile", f"--tag={tag}", "--force-rm"]
        if not uses_buildkit:
            options += network.options
            if engine.takes_build_memory_limit:
                options += engine.memory_options(memory_mb)
        if engine.is_podman:
            options += ["--layers", "--format=docker", "--http-proxy=false"]
            options += ["--cap-drop=NET_RAW,MKNOD"]
        if engine.is_podman or uses_buildkit:
            for name, value in secrets.items():
                (Path(scratch) / f"secret-{name}").write_text(value, "utf-8")
                options.append(f"--secret=id={name},src={scratch}/secret-{name}")
        if build.target:
            options.append(f"--target={build.target}")
        unset = {} if engine.is_podman else dict.fromkeys(PROXY_VARIABLES, "")
        arguments = {**unset, **build.args, **network.variables}
        options += [f"--build-arg={name}={value}" for name, value in arguments.items()]
        options.append(str(checkout.locate(root, build.context)))
        # Podman keeps `--mount=type=cache` folders under TMPDIR, where other pulls would find them.
        variables = {"TMPDIR": scratch} | ({} if uses_buildkit else {"DOCKER_BUILDKIT": "0"})
        if await _run_guarded(engine, options, variables, log):
            raise JobFailed(f"The build of {build.dockerfile} failed.")


async def _run_guarded(
    engine: Engine, options: Sequence[str], variables: Mapping[str, str], log: JobLog
) -> int:
    grace = _PODMAN_GRACE_SECONDS if engine.is_podman else 0
    guard = await asyncio.create_subprocess_exec(
        *(sys.executable, "-I", "-S", build_guard.__file__, str(grace)),
        *(engine.program, "build", *options),
        stdin=PIPE,
        stdout=PIPE,
        stderr=STDOUT,
        env={**engine.variables, **variables},
        pass_fds=engine.lock_descriptors,
        start_new_session=True,
    )
    assert guard.stdin and guard.stdout  # noqa: PT018
    try:
        await log.follow(guard.stdout)
        return await guard.wait()
    finally:
        guard.stdin.close()
        await guard.communicate()
