"""Plays a replay in a container of its own, which joins an environment's network."""

import asyncio
import json
import secrets
from asyncio.subprocess import PIPE
from contextlib import suppress
from importlib.resources import files
from io import BytesIO
from tempfile import TemporaryDirectory, TemporaryFile

from PIL import Image
from pydantic import ValidationError

from reviewhub.config import variables
from reviewhub.recipes.domain.masking import masked
from reviewhub.recipes.domain.recipe import Reach
from reviewhub.replays.domain import protocol
from reviewhub.replays.domain.protocol import RunnerReplay, RunOutcome
from reviewhub.runner import tunnel
from reviewhub.runner.engine import Engine
from reviewhub.runner.errors import JobFailed
from reviewhub.runner.log import JobLog
from reviewhub.runner.network import Network, cancel

PLAYWRIGHT_VERSION = "1.66.1"
BUILT_IMAGE = f"localhost/reviewhub-browser:{PLAYWRIGHT_VERSION}"
# Playwright's own images hold its browsers but not its Python package.
DOCKERFILE = f"""FROM docker.io/library/python:3.13-slim-bookworm
ENV PLAYWRIGHT_BROWSERS_PATH=/browsers
RUN pip install --no-cache-dir playwright=={PLAYWRIGHT_VERSION} \\
 && playwright install --with-deps --only-shell chromium && rm -rf /var/lib/apt/lists/*
"""
BUILD_SECONDS = 900
_MAX_OUTPUT = 32 * 1024**2
_SHRUNK_TO = (1280, 1280)


class Browser:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._chosen = variables.text("REVIEWHUB_BROWSER_IMAGE")
        self._building: asyncio.Task[None] | None = None

    async def prepare(self) -> None:
        """A push that ends the replay does not end the image's build, which the next one needs."""
        if self._chosen:
            return
        if self._building is None or self._building.done():
            self._building = asyncio.create_task(self._build())
        await asyncio.shield(self._building)

    async def close(self) -> None:
        if self._building:
            await cancel(self._building)

    async def play(
        self, given: RunnerReplay, address: str, network: Network, label: str
    ) -> RunOutcome:
        """Remove its container by `label` afterwards."""
        engine, name = self._engine, f"reviewhub-browser-{secrets.token_hex(6)}"
        player = files("reviewhub.replays").joinpath("player.py").read_text("utf-8")
        await engine.run(
            *("create", "--interactive", f"--name={name}", f"--label={label}"),
            *engine.container_options(memory_mb=2048, processes=1024),
            *network.options,
            *("--user=65534:65534", "--env=HOME=/tmp", "--workdir=/tmp", "--entrypoint=python3"),
            *(self._chosen or BUILT_IMAGE, "-c", player),
        )
        order = {
            "replay": given.replay.model_dump(mode="json"),
            "address": address,
            "secrets": given.secrets,
            "browser_arguments": _proxy_arguments(given, address, network),
        }
        try:
            async with asyncio.timeout(protocol.PLAY_SECONDS):
                printed = await self._attach(name, order, JobLog(given.secrets.values()))
        except TimeoutError:
            minutes = protocol.PLAY_SECONDS // 60
            raise JobFailed(f"The browser did not finish within {minutes} minutes.") from None
        try:
            outcome = RunOutcome.model_validate_json(printed)
        except ValidationError:
            raise JobFailed("The browser gave no result.") from None
        outcome.detail = masked(outcome.detail, given.secrets.values())[: protocol.LONGEST_DETAIL]
        outcome.picture = await asyncio.to_thread(_small_enough, outcome.picture)
        return outcome

    async def _attach(self, name: str, order: object, log: JobLog) -> bytes:
        attach = ("start", "--attach", "--interactive", name)
        async with self._engine.process(*attach, stdin=PIPE, stderr=PIPE) as client:
            assert client.stdin and client.stdout and client.stderr  # noqa: PT018
            client.stdin.write(json.dumps(order).encode())
            client.stdin.close()
            complaints, printed = asyncio.create_task(log.follow(client.stderr)), bytearray()
            try:
                while chunk := await client.stdout.read(65536):
                    printed += chunk
                    if len(printed) > _MAX_OUTPUT:
                        raise JobFailed("The browser's result is too large.")
                await complaints
            finally:
                await cancel(complaints)
            if await client.wait():
                last_line = log.text.strip().rpartition("\n")[2][-500:]
                raise JobFailed(f"The runner's browser failed. {last_line}")
        return bytes(printed)

    async def _build(self) -> None:
        """It has no label, so that it outlives the runner, as base images do."""
        if await self._engine.run("images", "--quiet", BUILT_IMAGE):
            return
        try:
            with TemporaryDirectory() as empty, TemporaryFile() as text:
                text.write(DOCKERFILE.encode())
                text.seek(0)
                options = (f"--tag={BUILT_IMAGE}", "--force-rm", "--file=-", empty)
                async with asyncio.timeout(BUILD_SECONDS):
                    await self._engine.run("build", *options, stdin=text)
        except (JobFailed, TimeoutError) as error:
            raise JobFailed(
                "The runner could not build its browser's image. An admin can name one in "
                f"REVIEWHUB_BROWSER_IMAGE. {str(error)[-500:] or 'It timed out.'}"
            ) from None


def _proxy_arguments(given: RunnerReplay, address: str, network: Network) -> list[str]:
    """They replace the player's dead end with the runner's proxy, the only way out of there."""
    if network.reach is not Reach.PUBLIC:
        return []
    direct = f";{address.split('/')[2]}" if given.environment else ""
    return [
        f"--proxy-server=http://127.0.0.1:{tunnel.PROXY_PORT}",
        f"--proxy-bypass-list=<-loopback>{direct}",
    ]


def _small_enough(picture: bytes) -> bytes:
    if len(picture) <= protocol.LARGEST_PICTURE:
        return picture
    shrunk = BytesIO()
    with (
        suppress(OSError, ValueError, Image.DecompressionBombError),
        Image.open(BytesIO(picture), formats=["PNG"]) as image,
    ):
        image.thumbnail(_SHRUNK_TO)
        image.convert("RGB").save(shrunk, "JPEG", quality=70)
    return shrunk.getvalue() if shrunk.tell() <= protocol.LARGEST_PICTURE else b""
