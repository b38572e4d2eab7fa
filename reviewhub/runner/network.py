"""An environment's network: one namespace that its containers share, with only a loopback.

A relay container holds the namespace. Requests come in, and proxied connections go out, through
the relay's standard input and output. So no port is published and no firewall rule is needed.
"""

import asyncio
import inspect
import secrets
import shutil
import socket
from asyncio.subprocess import PIPE
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from reviewhub.recipes.domain.recipe import Reach
from reviewhub.runner import egress, tunnel
from reviewhub.runner.engine import Engine
from reviewhub.runner.errors import JobFailed
from reviewhub.runner.log import JobLog

RELAY_STOPPED = "The environment's relay container stopped."
_HOST_NAME = "environment"


@dataclass(frozen=True, slots=True)
class Network:
    reach: Reach
    names: Sequence[str]
    # Leads to the recipe's port. Only the runner's user can open it.
    socket: Path
    # Done once the relay has stopped.
    relay: asyncio.Task[None]
    _options: list[str] = field(repr=False)

    @property
    def options(self) -> list[str]:
        """For a container or a build that joins."""
        # Podman joins by the relay's process id, which another process could be given next.
        if self.relay.done():
            raise JobFailed(RELAY_STOPPED)
        return self._options

    @property
    def variables(self) -> dict[str, str]:
        if self.reach is not Reach.PUBLIC:
            return {}
        proxy = f"http://127.0.0.1:{tunnel.PROXY_PORT}"
        own = ",".join(["localhost", "127.0.0.1", *self.names])
        variables = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": own}
        return variables | {name.upper(): value for name, value in variables.items()}


@asynccontextmanager
async def open_network(
    engine: Engine,
    *,
    reach: Reach,
    label: str,
    log: JobLog,
    port: int = 0,
    names: Sequence[str] = (),
    site: Path | None = None,
) -> AsyncIterator[Network]:
    """The relay's container ends with this block. Remove it by `label`.

    With `site`, the proxy's port leads to that socket instead.
    """
    container = f"reviewhub-relay-{secrets.token_hex(6)}"
    hosts = [f"--add-host={name}:127.0.0.1" for name in (_HOST_NAME, *names)]
    forwarding: set[asyncio.Task[None]] = set()

    async def connect() -> tunnel.Streams:
        if site:
            return await asyncio.open_unix_connection(site)
        if reach is not Reach.PUBLIC:
            raise PermissionError
        near, far = socket.socketpair()
        client = await asyncio.open_connection(sock=far)
        task = asyncio.create_task(egress.forward(client, allows=egress.is_public, log=log))
        forwarding.add(task)
        task.add_done_callback(forwarding.discard)
        return await asyncio.open_connection(sock=near)

    await engine.run(
        *("create", "--interactive", f"--name={container}", f"--label={label}"),
        *engine.container_options(memory_mb=512, processes=16),
        *([] if reach is Reach.ANYTHING else ["--network=none"]),
        *(f"--hostname={_HOST_NAME}", *hosts, "--user=65534:65534", "--entrypoint=python3"),
        *(engine.relay_image, "-I", "-S", "-c", inspect.getsource(tunnel), str(port)),
    )
    # Podman would take two bytes of a request for the keys that detach.
    attach = ("start", "--attach", "--interactive", "--detach-keys=", container)
    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(engine.process(*attach, stdin=PIPE, stderr=PIPE))
        assert client.stdin and client.stdout and client.stderr  # noqa: PT018
        stack.callback(client.stdin.close)
        carrier = tunnel.Tunnel((client.stdout, client.stdin), connect, first_id=1)
        relay = asyncio.create_task(carrier.run())
        complaints = asyncio.create_task(log.follow(client.stderr))
        greeted = asyncio.create_task(carrier.greeted.wait())
        stack.push_async_callback(lambda: cancel(relay, complaints, greeted, *forwarding))
        await asyncio.wait([relay, greeted], return_when=asyncio.FIRST_COMPLETED)
        if relay.done():
            await complaints
            raise JobFailed(RELAY_STOPPED)

        folder = engine.socket_folder()
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        stack.callback((await asyncio.start_unix_server(carrier.accept, folder / "s")).close)
        if engine.is_podman:
            # Joined by the container's name, Podman would know none of the services' names.
            pid = await engine.run("inspect", "--format={{.State.Pid}}", container)
            options = [f"--network=ns:/proc/{pid}/ns/net", *hosts]
        else:
            options = [f"--network=container:{container}"]
        yield Network(reach, names, folder / "s", relay, options)


async def cancel(*tasks: asyncio.Task[object]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
