"""Removes other users' permissions from a data directory that was made or filled by hand."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_PRIVATE = ("reviewhub.sqlite3*", "secret-key", "beat-schedule*")


def make_private(directory: Path) -> None:
    files = (file for pattern in _PRIVATE for file in directory.glob(pattern))
    for path in (directory, *files):
        # SQLite's side files come and go, and some mounts have no modes.
        with suppress(OSError):
            found = path.stat()
            # The sticky bit marks a directory that is meant to be shared, such as /tmp.
            is_ours = found.st_uid == os.geteuid() and not found.st_mode & stat.S_ISVTX
            if is_ours and found.st_mode & 0o077:
                path.chmod(stat.S_IMODE(found.st_mode) & ~0o077)
