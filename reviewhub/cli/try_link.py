"""`reviewhub try LINK`: one visit to a pull, on the reviewer's own machine."""

import asyncio
import fcntl
import hashlib
import shutil
import signal
import sys
import termios
import webbrowser
from argparse import Namespace
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from threading import Event, Thread

from platformdirs import user_cache_path

from reviewhub.cli import terminal
from reviewhub.cli.console import OneLineParser, say
from reviewhub.cli.link_client import LinkClient, NeedsEngine
from reviewhub.config import clock
from reviewhub.config.errors import CannotStart
from reviewhub.recipes.domain.admission import entrance_url
from reviewhub.recipes.domain.masking import masked
from reviewhub.recipes.domain.protocol import RunnerJob
from reviewhub.recipes.domain.recipe import Reach, RecipeKind
from reviewhub.recipes.domain.try_links import LocalJob, printable, shortened, transcript_of
from reviewhub.runner import checkout, containment
from reviewhub.runner.engine import ENGINES, Engine
from reviewhub.runner.environment import ContainedEnvironment
from reviewhub.runner.errors import JobFailed
from reviewhub.runner.proxy.server import Proxy
from reviewhub.runner.proxy.static import StaticFiles
from reviewhub.runner.proxy.upstream import Upstream


def main(argv: list[str]) -> int:
    parser = OneLineParser(
        prog="reviewhub try", description="Run a pull on this machine, for one visit."
    )
    parser.add_argument("link", metavar="LINK", help="from the pull's page")
    parser.add_argument("--engine", choices=ENGINES, help="by default, the first that answers")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--allow-private",
        action="store_true",
        help="let a recipe that may reach anything reach this machine and its network",
    )
    arguments = parser.parse_args(argv)
    client = LinkClient(arguments.link)
    try:
        with _own_folder() as folder:
            transcript = asyncio.run(_visit(client, folder, arguments))
    except JobFailed as failure:
        raise CannotStart(printable(str(failure))) from None
    except asyncio.CancelledError:
        return 130
    if transcript:
        _offer_to_attach(client, transcript)
    return 0


@contextmanager
def _own_folder() -> Iterator[Path]:
    """The first that no other run holds, so that the next run clears what a killed one left."""
    root = user_cache_path("reviewhub") / "try"
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    for number in count():
        with (root / f"{number}.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            folder = root / str(number)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
            return


async def _visit(client: LinkClient, folder: Path, arguments: Namespace) -> str:
    """Returns a shell's transcript, once everything is removed."""
    _cancel_on_signals()
    local, engine = await _spend_link(client, folder, arguments.engine)
    job = local.job if arguments.allow_private else _without_private_reach(local.job)
    _say(f"{local.title} ({job.sha[:8]})")
    if local.withheld:
        _say(
            f"These secrets stay on the server, so parts may not work: {', '.join(local.withheld)}"
        )
    say("Fetching its files.")
    archive = folder / "source.tar.gz"
    while not await asyncio.to_thread(client.download, archive):
        await asyncio.sleep(1)

    if engine is None:
        checkout.unpack(archive, folder / "source")
        files = StaticFiles(folder / "source", job.recipe.folder)
        with _served(client, local, files, opens_browser=not arguments.no_browser):
            await asyncio.Event().wait()
        return ""

    async with AsyncExitStack() as stack:
        stack.push_async_callback(engine.remove_all)
        environment = ContainedEnvironment(engine, job, folder, echo=_echo)
        stack.push_async_callback(environment.stop)
        stack.callback(_note_removal)
        await environment.start(archive)
        if job.recipe.kind is RecipeKind.SHELL:
            _introduce(local, "Type exit when you are done. You decide then whether to attach it.")
            return await _at_the_prompt(environment, engine)
        target = _target_of(environment)
        with _served(client, local, target, opens_browser=not arguments.no_browser):
            await environment.watch()
        return ""


def _cancel_on_signals() -> None:
    """Once, so that a second Ctrl-C does not cut the clean-up short."""
    task, loop = asyncio.current_task(), asyncio.get_running_loop()
    assert task
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, lambda: task.cancelling() or task.cancel())


async def _spend_link(
    client: LinkClient, folder: Path, engine_name: str | None
) -> tuple[LocalJob, Engine | None]:
    """A fault of the engine leaves the link unspent. Plain pages need no engine."""
    has_terminal = sys.stdin.isatty()
    try:
        return client.start(has_engine=False, has_terminal=has_terminal), None
    except NeedsEngine:
        pass
    owner = hashlib.sha256(bytes(folder)).hexdigest()[:16]
    engine = await Engine.find(engine_name, owner=owner)
    say(f"Checking {engine.description}.")
    await engine.remove_all()
    engine, unenforced = await containment.check(engine)
    for sentence in unenforced:
        _say(f"Note: {sentence}")
    return client.start(has_engine=True, has_terminal=has_terminal), engine


def _without_private_reach(job: RunnerJob) -> RunnerJob:
    """An admin allowed that on the runner's network, not on this one."""
    wide = [
        key for key in ("build_reach", "run_reach") if getattr(job.recipe, key) is Reach.ANYTHING
    ]
    if wide:
        say("The recipe may reach private addresses, but here only with --allow-private.")
    recipe = job.recipe.model_copy(update=dict.fromkeys(wide, Reach.PUBLIC))
    return job.model_copy(update={"recipe": recipe})


def _target_of(environment: ContainedEnvironment) -> Upstream | StaticFiles:
    if environment.folder:
        return StaticFiles(environment.folder, is_app=True)
    assert environment.socket
    return Upstream(environment.socket)


@contextmanager
def _served(
    client: LinkClient, local: LocalJob, target: Upstream | StaticFiles, *, opens_browser: bool
) -> Iterator[None]:
    job = local.job
    with Proxy(host="127.0.0.1", port=0) as proxy:
        proxy.add(job, target)
        origin = f"http://{job.label}.localhost:{proxy.port}"
        page = client.open_visit(origin)
        address = entrance_url(origin, admission_key=job.admission_key, page=page, now=clock.now())
        _introduce(local, f"Open this within two minutes. Ctrl-C stops it.\n{address}")
        if opens_browser:
            # Some browsers' commands return only when the browser is closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        yield


async def _at_the_prompt(environment: ContainedEnvironment, engine: Engine) -> str:
    argv, stop = await environment.prompt(tty=True), Event()
    recording = asyncio.ensure_future(
        asyncio.to_thread(terminal.record, argv, variables=engine.variables, stop=stop)
    )
    try:
        record = await asyncio.shield(recording)
    finally:
        stop.set()
        await recording
    if not record.was_used:
        say("\nNothing was run, so there is no transcript.")
        return ""
    return shortened(masked(transcript_of(record.output), environment.job.secrets.values()))


def _offer_to_attach(client: LinkClient, transcript: str) -> None:
    _say(f"\n--- Transcript ---\n{transcript}\n--- End ---")
    question = "Attach it to your check? Whoever can see the pull can read it. [y/N] "
    while _agrees(question):
        try:
            client.attach(transcript)
        except CannotStart as error:
            say(str(error))
            question = "Try again? [y/N] "
        else:
            say("Attached. Finish your check on the pull's page.")
            return
    say("Not attached. You can still write what you ran on the pull's page.")


def _agrees(question: str) -> bool:
    sys.stdout.flush()
    # Keys pressed during the clean-up are no answer.
    termios.tcflush(sys.stdin, termios.TCIFLUSH)
    try:
        return input(question).strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _introduce(local: LocalJob, ending: str) -> None:
    things = "".join(f"\n  - {' '.join(thing.split())}" for thing in local.things_to_try)
    parts = [
        local.job.recipe.note,
        things and f"Things to try:{things}",
        f"Your check: {local.page_url}",
        ending,
    ]
    _say("".join(f"\n{part}\n" for part in parts if part))


def _note_removal() -> None:
    # After a hang-up there is no terminal to tell.
    with suppress(OSError):
        say("\nRemoving the containers.")


def _echo(text: str) -> None:
    _say(text.removesuffix("\n"))


def _say(text: str) -> None:
    """For anything that a pull, a build or the server wrote."""
    say(printable(text))
    sys.stdout.flush()
