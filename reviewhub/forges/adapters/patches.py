"""Git's unified diffs, read into file changes."""

import codecs
import hashlib
import re
from dataclasses import dataclass, replace
from itertools import groupby

from unidiff.errors import UnidiffParseError

from reviewhub.core.adapters.errors import ForgeError
from reviewhub.core.domain.changed_lines import Hunks, read_hunks
from reviewhub.core.domain.diffs import FileChange, FileStatus, read_file_change
from reviewhub.core.domain.text import storable

MAX_FILES = 3000

_FILE_START = re.compile(rb"^diff --git ", re.MULTILINE)
_HEADER_FIELD = re.compile(
    rb"^(old mode|new mode|new file mode|deleted file mode|rename from|rename to|copy to|index) "
    rb"([^\n]*)",
    re.MULTILINE,
)
_BINARY = re.compile(rb"^(?:Binary files |GIT binary patch)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Patch:
    files: tuple[FileChange, ...]
    cut_short: bool


@dataclass(frozen=True, slots=True)
class _Section:
    path: str
    previous_path: str
    status: FileStatus
    mode: str
    lines: tuple[str, ...]
    line_numbers: tuple[int, ...]
    old_numbers: tuple[int, ...]
    # None for a binary file whose content the diff does not identify.
    blob: str | None


def read_patch(diff: bytes, *, cut_short: bool = False) -> Patch:
    """`cut_short` says that `diff` is only the beginning of the whole."""
    preamble, *texts = _FILE_START.split(diff)
    if preamble.strip():
        raise ForgeError("The forge sent something other than a git diff.")
    if cut_short:
        texts = texts[:-1]
    try:
        sections = [_read_section(text) for text in texts[:MAX_FILES]]
    except (UnidiffParseError, ValueError):
        raise ForgeError("The forge sent a damaged diff.") from None
    files = tuple(
        _file_change(list(group)) for _, group in groupby(sections, key=lambda each: each.path)
    )
    return Patch(files, cut_short or len(texts) > MAX_FILES)


def _read_section(text: bytes) -> _Section:
    # Headers are read here: unidiff leaves paths quoted and splits those that hold " b/" wrongly.
    header, marker, hunks = text.partition(b"\n@@ ")
    fields = {name.decode(): value for name, value in _HEADER_FIELD.findall(header)}
    new_name = fields.get("rename to") or fields.get("copy to")
    mode = fields.get("new mode") or fields.get("new file mode") or b""
    read = read_hunks("@@ " + hunks.decode(errors="surrogateescape")) if marker else Hunks()
    lines = list(read.lines)
    clean_lines = [storable(line) for line in lines]
    blob: str | None = ""
    if _BINARY.search(header):
        # An abbreviated hash is short enough to forge, and its length grows with the repository.
        full_hash = re.search(rb"\.\.([0-9a-f]{40,})", fields.get("index", b""))
        blob = full_hash[1].decode() if full_hash else None
    elif clean_lines != lines:
        # Cleaning makes different bytes look alike, so the originals are hashed too.
        blob = hashlib.sha256("\n".join(lines).encode(errors="surrogateescape")).hexdigest()
    return _Section(
        path=_unquoted(new_name) if new_name else _unchanged_path(header.partition(b"\n")[0]),
        previous_path=_unquoted(fields.get("rename from", b"")),
        status=_status(fields),
        mode=mode.decode(),
        lines=tuple(clean_lines),
        line_numbers=read.numbers,
        old_numbers=read.old_numbers,
        blob=blob,
    )


def _status(fields: dict[str, bytes]) -> FileStatus:
    if "rename from" in fields:
        return FileStatus.RENAMED
    if "new file mode" in fields or "copy to" in fields:
        return FileStatus.ADDED
    return FileStatus.REMOVED if "deleted file mode" in fields else FileStatus.MODIFIED


def _unchanged_path(names: bytes) -> str:
    """`names` is "a/PATH b/PATH", so the second half is the path whatever spaces it holds."""
    return _unquoted(names[len(names) // 2 + 1 :]).removeprefix("b/")


def _unquoted(name: bytes) -> str:
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return storable(name.decode(errors="backslashreplace"))


def _file_change(sections: list[_Section]) -> FileChange:
    """Git shows a file that became a link as two sections: a removal, then an addition."""
    last = sections[-1]
    change = read_file_change(
        path=last.path,
        status=last.status if len(sections) == 1 else FileStatus.MODIFIED,
        lines=[line for section in sections for line in section.lines],
        previous_path=last.previous_path,
        mode=last.mode,
        line_numbers=last.line_numbers,
        old_numbers=sections[0].old_numbers,
        binary_hash="".join(section.blob or "" for section in sections),
    )
    is_known = all(section.blob is not None for section in sections)
    return change if is_known else replace(change, digest="")
