"""The key to a backup's credentials, in a file beside it, so that a backup alone opens none."""

import os
import re
import tempfile
from pathlib import Path

from reviewhub.core.actions.errors import Refused
from reviewhub.server.backups.archive import sync_directory

_FERNET_KEY = re.compile(r"[\w-]{43}=", re.ASCII)


def beside(backup: Path) -> Path:
    return backup.parent / f"{backup.name}.key"


def read(path: Path) -> str:
    """Empty if the file is missing, or holds something else."""
    if not path.is_file():
        return ""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(1024).strip()
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}.") from error
    return text if _FERNET_KEY.fullmatch(text) else ""


def check_replaceable(path: Path) -> None:
    if path.exists() and not read(path):
        raise Refused(f"{path} exists and is not a backup's key, so it is left alone.")


def write(path: Path, key: str) -> None:
    """For its owner alone, and whole or not at all."""
    try:
        with tempfile.TemporaryDirectory(".partial", ".key.", path.parent) as drafts:
            draft = Path(drafts) / "key"
            draft.touch(mode=0o600)
            with draft.open("w") as file:
                file.write(f"{key}\n")
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        sync_directory(path.parent)
    except OSError as error:
        raise Refused(
            f"The backup is written, but not its key {path}: {error.strerror}."
        ) from error
