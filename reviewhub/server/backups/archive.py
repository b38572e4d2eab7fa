"""The file: a ZIP of a manifest and, for each table, one JSON array a row."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from io import BufferedReader, BufferedWriter, RawIOBase
from pathlib import Path
from typing import Any, cast
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel

from reviewhub.core.actions.errors import Refused

FORMAT = 1
MANIFEST = "reviewhub-backup.json"
_BUFFER_BYTES = 256 * 1024


class ArchivedTable(BaseModel):
    columns: list[str]
    rows: int
    # The last id given out, which is above every row's if the newest was deleted.
    last_id: int


class Manifest(BaseModel):
    format: int = FORMAT
    version: str
    made_at: datetime
    migrations: list[str]
    is_demo: bool
    # Digest of the key that encrypts the credentials; empty if none is stored.
    key_digest: str
    # Backups of earlier versions carry that key itself. It is now a file of its own.
    key: str = ""
    tables: dict[str, ArchivedTable]


class Damaged(Refused):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path} is damaged, or is not a ReviewHub backup: {cause}")


class FromNewerVersion(Refused):
    def __init__(self, path: Path, version: object, unknown: str) -> None:
        super().__init__(
            f"{path} was made by ReviewHub {version}, and this version does not know its "
            f"{unknown}. Upgrade, then restore it."
        )


class Writer:
    def __init__(self, zipped: ZipFile) -> None:
        self._zipped = zipped

    def add_rows(self, table: str, rows: Iterable[list[Any]]) -> int:
        count = 0
        member = self._zipped.open(_member(table), "w", force_zip64=True)
        with BufferedWriter(cast(RawIOBase, member), _BUFFER_BYTES) as lines:
            for row in rows:
                lines.write(json.dumps(row).encode() + b"\n")
                count += 1
        return count

    def add_manifest(self, manifest: Manifest) -> None:
        self._zipped.writestr(MANIFEST, manifest.model_dump_json(indent=1))


class Reader:
    """Reads the whole file against its checksums before anyone acts on it."""

    def __init__(self, path: Path, zipped: ZipFile) -> None:
        self.path, self._zipped = path, zipped
        with _as_damage(path):
            document = json.loads(zipped.read(MANIFEST))
            if document["format"] > FORMAT:
                raise FromNewerVersion(path, document["version"], f"format {document['format']}")
            self.manifest = Manifest.model_validate(document)
            for name, table in self.manifest.tables.items():
                if (found := sum(1 for _ in self._lines(name))) != table.rows:
                    raise Damaged(path, f"{name} has {found} rows of {table.rows}.")

    def rows(self, table: str) -> Iterator[list[Any]]:
        return map(json.loads, self._lines(table))

    def _lines(self, table: str) -> Iterator[bytes]:
        member = self._zipped.open(_member(table))
        with BufferedReader(cast(RawIOBase, member), _BUFFER_BYTES) as lines:
            yield from lines


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    with path.open("rb") as file:
        with _as_damage(path):
            zipped = ZipFile(file)
        yield Reader(path, zipped)


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    """The file takes its name only once it is on the disk and has been read back."""
    if path.exists() and not _may_replace(path):
        raise Refused(f"{path} exists and is not a backup, so it is left alone.")
    path = path.resolve()
    try:
        handle, name = tempfile.mkstemp(".partial", f".{path.name[:100]}.", path.parent)
    except OSError as error:
        raise Refused(f"Cannot write in {path.parent}: {error.strerror}.") from error
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED) as zipped:
                yield Writer(zipped)
            file.flush()
            os.fsync(handle)
        with reading(draft):
            draft.replace(path)
        sync_directory(path.parent)
    except OSError as error:
        raise Refused(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


def _may_replace(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with ZipFile(path) as zipped:
            return MANIFEST in zipped.namelist()
    except BadZipFile:
        return path.stat().st_size == 0


def sync_directory(directory: Path) -> None:
    handle = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def _member(table: str) -> str:
    return f"tables/{table}.jsonl"


@contextmanager
def _as_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    # Which error a wrong byte causes depends on where it falls, and zipfile has a dozen.
    except Exception as error:
        raise Damaged(path, str(error).partition("\n")[0] or "it ends early.") from error
