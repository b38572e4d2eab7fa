"""A commit's files on the runner's disk. No path or link in them leads outside."""

import os
import shutil
import tarfile
import zlib
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from reviewhub.recipes.domain.compose import ComposeMount
from reviewhub.runner.errors import JobFailed

MAX_BYTES = 1024**3
MAX_ENTRIES = 100_000


def unpack(archive: Path, root: Path) -> list[str]:
    """Returns the names of the links that were left out because they lead outside."""
    try:
        root.mkdir(parents=True)
        with tarfile.open(archive) as entries:
            links = _write_files(entries, root)
        # Links come last, so that nothing is written through one.
        for path, target in links:
            path.symlink_to(target)
        outside = [path for path, _ in links if not _is_inside(path, root)]
        for path in outside:
            path.unlink()
    except (OSError, EOFError, ValueError, RecursionError, tarfile.TarError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise JobFailed(f"The files could not be unpacked: {cause}.") from None
    return [str(path.relative_to(root)) for path in outside]


def _write_files(entries: tarfile.TarFile, root: Path) -> list[tuple[Path, str]]:
    links, size = [], 0
    for count, entry in enumerate(entries, 1):
        path = _place(root, entry.name)
        _make_folder(path if entry.isdir() else path.parent)
        if entry.issym():
            links.append((path, entry.linkname))
        size += _place(root, entry.linkname).stat().st_size if entry.islnk() else entry.size
        if size > MAX_BYTES or count > MAX_ENTRIES:
            raise JobFailed(f"The files are over the limit of 1 GB or {MAX_ENTRIES:,} entries.")
        if entry.islnk():
            shutil.copy(_place(root, entry.linkname), path)
        elif entry.isfile() and (content := entries.extractfile(entry)):
            with path.open("wb") as file:
                shutil.copyfileobj(content, file)
            path.chmod(0o755 if entry.mode & 0o100 else 0o644)
    return links


def _place(root: Path, name: str) -> Path:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts:
        raise JobFailed(f"“{name[:200]}” is outside the checkout.")
    return root / path


def _make_folder(path: Path) -> None:
    if not path.is_dir():
        _make_folder(path.parent)
        path.mkdir()
        # Whatever the runner's umask, an image's own user must be able to read it.
        path.chmod(0o755)


def _is_inside(path: Path, root: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(root.resolve())


def locate(root: Path, name: str) -> Path:
    path = _place(root, name)
    if not (_is_inside(path, root) and path.exists()):
        raise JobFailed(f"“{name}” is not in this commit.")
    return path.resolve()


def pack(root: Path, mounts: Iterable[ComposeMount], archive: Path, owner: tuple[int, int]) -> None:
    """Writes a tar file that puts each source at its target when unpacked at a container's root."""

    def owned(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid = owner
        entry.uname = entry.gname = ""
        if entry.isdir():
            entry.mode = 0o755
        return entry

    with tarfile.open(archive, "w") as entries:
        for mount in mounts:
            entries.add(locate(root, mount.source), mount.target, filter=owned)
