"""The directory that holds the database, the secret key and uploads."""

import fcntl
import os
import secrets
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from reviewhub.config import variables
from reviewhub.config.errors import CannotStart

# A file whose presence says that the directory holds sample data.
DEMO_MARK = "sample-data"
_PRIVATE = ("reviewhub.sqlite3*", "secret-key", "beat-schedule*")


def locate() -> Path:
    chosen = variables.text("REVIEWHUB_DATA_DIR")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("reviewhub", False)


def holds_demo(directory: Path) -> bool:
    return (directory / DEMO_MARK).exists()


def mark_as_demo(directory: Path) -> None:
    mark = directory / DEMO_MARK
    mark.touch(mode=0o600)
    mark.write_text("This directory holds the demo's sample data.\n")


def create(directory: Path) -> None:
    try:
        directory.mkdir(parents=True, exist_ok=True, mode=0o700)
        (directory / "static").mkdir(exist_ok=True, mode=0o700)
        tempfile.TemporaryFile(dir=directory).close()
    except OSError as error:
        cause = "not a directory" if isinstance(error, FileExistsError) else error.strerror
        raise CannotStart(
            f"Cannot write to the data directory {directory} ({cause}). Set REVIEWHUB_DATA_DIR."
        ) from error


def make_private(directory: Path) -> None:
    """Removes other users' permissions, in case the directory was made or filled by hand."""
    files = (file for pattern in _PRIVATE for file in directory.glob(pattern))
    for path in (directory, *files):
        # SQLite's side files come and go, and some mounts have no modes.
        with suppress(OSError):
            found = path.stat()
            # The sticky bit marks a directory that is meant to be shared, such as /tmp.
            is_ours = found.st_uid == os.geteuid() and not found.st_mode & stat.S_ISVTX
            if is_ours and found.st_mode & 0o077:
                path.chmod(stat.S_IMODE(found.st_mode) & ~0o077)


def secret_key(directory: Path) -> str:
    file = directory / "secret-key"
    if not file.exists():
        with tempfile.NamedTemporaryFile("w", dir=directory) as draft:
            draft.write(secrets.token_urlsafe(64))
            draft.flush()
            # A hard link is atomic, so two concurrent first starts agree on one key.
            with suppress(FileExistsError):
                os.link(draft.name, file)
    if not (key := file.read_text().strip()):
        raise CannotStart(f"{file} is empty. Restore it: stored credentials depend on it.")
    return key


def remember_base_url(directory: Path, url: str) -> None:
    with tempfile.NamedTemporaryFile("w", dir=directory, delete=False) as draft:
        draft.write(url)
    Path(draft.name).replace(directory / "base-url")


def remembered_base_url(directory: Path) -> str:
    file = directory / "base-url"
    return file.read_text().strip() if file.exists() else ""


@contextmanager
def locked(directory: Path) -> Iterator[None]:
    """Keeps out other processes that are preparing the same directory."""
    with (directory / "lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
