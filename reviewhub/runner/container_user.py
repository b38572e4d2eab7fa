"""Who a container runs as. Docker's `cp --archive` would look a name up on the host."""

import io
import tarfile
from asyncio.subprocess import DEVNULL
from contextlib import suppress

from reviewhub.runner.engine import Engine

_MAX_BYTES = 1024**2


async def user_of(engine: Engine, container: str) -> tuple[int, int]:
    """Its user's and group's numbers, or root's."""
    named = await engine.run("inspect", "--format={{.Config.User}}", container)
    user, _, group = (named or "0").partition(":")
    if user.isdecimal():
        return int(user), int(group) if group.isdecimal() else 0
    async with engine.process("cp", f"{container}:/etc/passwd", "-", stderr=DEVNULL) as copy:
        assert copy.stdout
        packed = b""
        while len(packed) < _MAX_BYTES and (chunk := await copy.stdout.read(_MAX_BYTES)):
            packed += chunk
    with (
        suppress(tarfile.TarError, KeyError, ValueError),
        tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as archive,
    ):
        for line in archive.extractfile("passwd") or ():
            if line.startswith(f"{user}:".encode()):
                _, _, user_id, group_id, *_ = line.split(b":")
                return int(user_id), int(group_id)
    return 0, 0
