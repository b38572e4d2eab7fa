"""Takes a static site out of a commit's archive, and nothing else."""

import shutil
import tarfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

MAX_BYTES = 1024**3
MAX_ENTRIES = 100_000


class BadStaticArchive(Exception):
    pass


def unpack_static(archive: IO[bytes], into: Path, *, folder: str) -> None:
    """Writes the folder's regular files, at their full paths."""
    wanted = PurePosixPath(folder)
    size = 0
    try:
        with tarfile.open(fileobj=archive, mode="r|gz") as entries:
            for count, entry in enumerate(entries, 1):
                size += entry.size
                if size > MAX_BYTES or count > MAX_ENTRIES:
                    raise BadStaticArchive(
                        f"The commit has more than {MAX_BYTES // 1024**3} GB "
                        f"or {MAX_ENTRIES:,} files."
                    )
                path = PurePosixPath(entry.name)
                if entry.isreg() and path.is_relative_to(wanted) and _stays_inside(path):
                    _write(entries.extractfile(entry), into / path)
    except (tarfile.TarError, zlib.error, EOFError) as error:
        raise BadStaticArchive("The commit's archive is damaged.") from error


def _write(content: IO[bytes] | None, file: Path) -> None:
    assert content is not None
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as written:
        shutil.copyfileobj(content, written)


def _stays_inside(path: PurePosixPath) -> bool:
    # On Windows, a backslash or a colon leads out too.
    return not (path.is_absolute() or ".." in path.parts or {"\\", ":"} & set(str(path)))
