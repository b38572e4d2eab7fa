"""Finds what an engine really enforces, by looking from inside a container and a build."""

import re
import secrets
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from reviewhub.config.errors import CannotStart
from reviewhub.recipes.domain.compose import ComposeBuild
from reviewhub.recipes.domain.recipe import Reach
from reviewhub.recipes.domain.unenforced import BUILD_PROCESSES, IMAGE_PULLS
from reviewhub.runner.builder import build_image
from reviewhub.runner.engine import Engine
from reviewhub.runner.errors import JobFailed
from reviewhub.runner.log import JobLog
from reviewhub.runner.network import Network, open_network

_MEMORY_MB, _PROCESSES = 96, 48
# The limits' files have one name under cgroups v2, and another under v1.
_LOOK = """
import os
def read(*paths):
    return "".join(open(path).read() for path in paths if os.path.exists(path)).strip()
os.chdir("/sys/fs/cgroup" if os.path.isdir("/sys/fs/cgroup") else "/")
print(
    "seen",
    "memory=" + read("memory.max", "memory/memory.limit_in_bytes"),
    "processes=" + read("pids.max", "pids/pids.max"),
    "routes=%d" % len(read("/proc/net/route").splitlines()[1:]),
    "locked=%d" % ("NoNewPrivs:\\t1" in read("/proc/self/status")),
)
"""
_REFUSED_LIMIT = re.compile("cgroup|controller", re.I)


@dataclass(frozen=True, slots=True)
class _Seen:
    limits_memory: bool
    limits_processes: bool
    is_offline: bool
    gains_no_privileges: bool


def _read(output: str) -> _Seen:
    found = re.search(r"seen memory=(\w*) processes=(\w*) routes=(\d+) locked=(\d)", output)
    if not found:
        raise JobFailed("The container gave no answer.")
    memory, processes, routes, locked = found.groups()
    return _Seen(
        memory == str(_MEMORY_MB * 1024**2),
        processes == str(_PROCESSES),
        routes == "0",
        locked == "1",
    )


async def check(engine: Engine) -> tuple[Engine, list[str]]:
    """The engine with the limits that it takes, and a sentence for each that it cannot enforce."""
    label = f"reviewhub.check={secrets.token_hex(8)}"
    log = JobLog()
    try:
        engine = await _with_accepted_limits(engine)
        async with open_network(engine, reach=Reach.NOTHING, label=label, log=log) as network:
            running = _read(await _look(engine, *network.options))
            engine, building = await _check_build(engine, network, label)
    except JobFailed as error:
        raise CannotStart(
            f"{engine.description} cannot run {engine.relay_image}: {log.text[-400:]}{error} "
            "If that image is out of reach, set REVIEWHUB_RELAY_IMAGE to any that has "
            "Python 3.11 or later."
        ) from None
    finally:
        await engine.remove_containers(label)
        await engine.remove_images(label)
    fix = "Use cgroups v2, and delegate its controllers to the runner's user."
    faults = {
        f"Containers have no limit on memory. {fix}": running.limits_memory,
        f"Containers have no limit on processes. {fix}": running.limits_processes,
        "Containers can reach the network, whatever the recipe says.": running.is_offline,
        "A container's programs can gain privileges.": running.gains_no_privileges,
    }
    return engine, [fault for fault, is_enforced in faults.items() if not is_enforced] + building


async def _with_accepted_limits(engine: Engine) -> Engine:
    for memory, processes in ((True, True), (False, True), (True, False), (False, False)):
        candidate = replace(engine, takes_memory_limit=memory, takes_process_limit=processes)
        try:
            await _look(candidate, "--network=none")
        except JobFailed as error:
            # Any other fault must not cost a limit.
            if not (memory or processes) or not _REFUSED_LIMIT.search(str(error)):
                raise
        else:
            break
    return candidate


async def _look(engine: Engine, *network: str) -> str:
    return await engine.run(
        *("run", "--rm", *network, "--entrypoint=python3"),
        *engine.container_options(memory_mb=_MEMORY_MB, processes=_PROCESSES),
        *(engine.relay_image, "-I", "-S", "-c", _LOOK),
    )


async def _check_build(engine: Engine, network: Network, label: str) -> tuple[Engine, list[str]]:
    log = JobLog()
    with TemporaryDirectory(dir=network.socket.parent) as scratch:
        root = Path(scratch) / "source"
        root.mkdir()
        (root / "look.py").write_text(_LOOK)
        steps = 'COPY look.py /\nRUN ["python3", "-I", "-S", "/look.py"]'
        (root / "Dockerfile").write_text(f"FROM {engine.relay_image}\n{steps}\n")
        try:
            await build_image(
                engine,
                ComposeBuild(".", "Dockerfile"),
                root=root,
                tag=f"{engine.image_prefix}{secrets.token_hex(8)}",
                scope_label=label,
                network=network,
                memory_mb=_MEMORY_MB,
                secrets={},
                log=log,
            )
            seen = _read(log.text)
        except JobFailed:
            # Rootless Podman may ignore a limit for a container, and fail on it in a build.
            if engine.takes_build_memory_limit and _REFUSED_LIMIT.search(log.text):
                lenient = replace(engine, takes_build_memory_limit=False)
                return await _check_build(lenient, network, label)
            return engine, [
                f"Dockerfiles cannot be built here: {' '.join(log.text.split())[-200:]}"
            ]
    faults = {
        "A Dockerfile's steps have no limit on memory.": seen.limits_memory,
        BUILD_PROCESSES: seen.limits_processes,
        "A Dockerfile's steps can reach private addresses and the host.": seen.is_offline,
    }
    unenforced = [fault for fault, is_enforced in faults.items() if not is_enforced]
    return engine, [*unenforced, IMAGE_PULLS]
