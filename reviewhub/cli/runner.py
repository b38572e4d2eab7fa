import asyncio
import fcntl
import hashlib
import logging
import secrets
import shutil
import signal
import socket
import time
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from platformdirs import user_state_path

from reviewhub.cli.console import OneLineParser, say
from reviewhub.cli.server_client import credentials
from reviewhub.config.errors import CannotStart
from reviewhub.recipes.domain.addresses import address_fault
from reviewhub.recipes.domain.protocol import RunnerHeartbeat
from reviewhub.runner import containment
from reviewhub.runner.engine import ENGINES, Engine
from reviewhub.runner.errors import JobFailed
from reviewhub.runner.proxy.server import Proxy
from reviewhub.runner.reconciler import Reconciler
from reviewhub.runner.server_api import ServerApi

# A killed runner's builds hold the lock until they have cleaned up.
LOCK_SECONDS = 20


def main(argv: list[str]) -> int:
    parser = OneLineParser(
        "reviewhub runner",
        description="Build and serve pulls' environments in containers, for the server at "
        "REVIEWHUB_BASE_URL. REVIEWHUB_TOKEN holds a token of scope runner.",
    )
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="where to listen (default: 127.0.0.1)")
    add("--port", type=_up_to(65535), default=8100, help="the port to listen on (default: 8100)")
    add(
        "--address",
        help="where browsers find it, such as 'https://*.previews.example.net' "
        "(default: http://*.localhost:PORT)",
    )
    add("--capacity", type=_up_to(200), default=4, help="environments at once (default: 4)")
    add("--replays", type=_up_to(200), default=2, help="replays at once, besides (default: 2)")
    add("--engine", choices=ENGINES, help="default: the first that answers")
    add("--name", default=socket.gethostname(), help="as admins see it (default: the host's name)")
    add("--work-dir", type=Path, help="for its identity and checkouts; one for each runner")
    add("--check", action="store_true", help="say what the engine enforces, and exit")
    options = parser.parse_args(argv)

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("reviewhub").setLevel(logging.INFO)
    try:
        with suppress(asyncio.CancelledError):
            asyncio.run(_check(options) if options.check else _serve(options))
    except JobFailed as error:
        raise CannotStart(f"The container engine failed: {error}") from None
    return 0


def _up_to(most: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not (text.isdecimal() and 1 <= int(text) <= most):
            raise ArgumentTypeError(f"must be a number from 1 to {most}")
        return int(text)

    return number


async def _check(options: Namespace) -> None:
    await _checked(await Engine.find(options.engine, owner=secrets.token_hex(8)))


async def _checked(engine: Engine) -> tuple[Engine, list[str]]:
    say(f"Checking {engine.description}. The first time, it fetches {engine.relay_image}.")
    engine, unenforced = await containment.check(engine)
    for sentence in unenforced:
        say(f"Not enforced: {sentence}")
    say(f"{engine.description} enforces every {'other ' if unenforced else ''}limit.")
    return engine, unenforced


async def _serve(options: Namespace) -> None:
    server = ServerApi(*credentials())
    address = (options.address or f"http://*.localhost:{options.port}").lower().rstrip("/")
    if fault := address_fault(address, base_url=server.base_url):
        raise CannotStart(fault)
    if task := asyncio.current_task():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    directory = options.work_dir or user_state_path("reviewhub-runner", False)
    with ExitStack() as stack:
        runner_id, lock = stack.enter_context(_identity(directory))
        # Builds print the owner's label, and the id is secret.
        owner = hashlib.sha256(runner_id.encode()).hexdigest()[:16]
        engine = await Engine.find(options.engine, owner=owner)
        engine = replace(engine, lock_descriptors=(lock,))
        jobs = directory / f"jobs-{owner}"
        await _sweep(engine, jobs)
        proxy = Proxy(host=options.host, port=options.port, scheme=address.partition(":")[0])
        try:
            stack.enter_context(proxy)
        except OSError as error:
            raise CannotStart(
                f"Cannot listen on {options.host}:{options.port} ({error.strerror}). "
                "Choose another --port."
            ) from None
        try:
            engine, unenforced = await _checked(engine)
            identity = RunnerHeartbeat(
                runner_id=runner_id,
                name=options.name[:100],
                address=address,
                capacity=options.capacity,
                engine=engine.description[:100],
                unenforced=unenforced,
            )
            jobs.mkdir(mode=0o700)
            say(f"Serving environments at {address}")
            async with server.client:
                await Reconciler(
                    engine=engine,
                    server=server,
                    proxy=proxy,
                    identity=identity,
                    directory=jobs,
                    replay_capacity=options.replays,
                ).run()
        finally:
            await _sweep(engine, jobs)


async def _sweep(engine: Engine, jobs: Path) -> None:
    shutil.rmtree(jobs, ignore_errors=True)
    await engine.remove_all()


@contextmanager
def _identity(directory: Path) -> Iterator[tuple[str, int]]:
    """The runner's id, and the descriptor that locks it against a second runner."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (directory / "runner-id").open("a+") as file:
        deadline = time.monotonic() + LOCK_SECONDS
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > deadline:
                raise CannotStart(f"Another runner uses {directory}. Give each its own --work-dir.")
            time.sleep(0.1)
        if not file.seek(0, 2):
            print(secrets.token_hex(8), file=file, flush=True)
        file.seek(0)
        yield file.read().strip(), file.fileno()
