"""A pull's files and commits, and its fingerprint: whether two diffs make the same change."""

import hashlib
import json
from bisect import bisect_left
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from reviewhub.core.domain.changed_lines import ChangedLines, Quote, number_lines
from reviewhub.core.domain.file_kinds import FileKind, kind_of
from reviewhub.core.domain.line_marks import marks_for

# The first and last line of each run, in order.
LineRanges = tuple[tuple[int, int], ...]
# Of all the changed lines that are kept of one diff.
MAX_CHARACTERS = 1_000_000


class FileStatus(StrEnum):
    ADDED = "added"
    MODIFIED = "modified"
    REMOVED = "removed"
    RENAMED = "renamed"


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    additions: int = 0
    deletions: int = 0
    status: FileStatus = FileStatus.MODIFIED
    previous_path: str = ""
    # Empty when the file's lines were not available.
    digest: str = ""
    # Signals found in its lines (see line_marks.py), stored so that rescoring needs no patch.
    marks: tuple[str, ...] = ()
    # Where its added lines are in the new file; None if unknown. A clean rebase moves them, so
    # they play no part in whether two changes are the same.
    new_lines: LineRanges | None = field(default=None, compare=False)
    # Its file mode at the head, if unusual and the forge's diffs omit modes. None if it could not
    # be read.
    mode: str | None = ""
    # In the diff's order, and untrusted. None if they were not given, or not loaded: a stored
    # revision keeps them apart (see core/queries/changed_lines.py). A lock file has none.
    lines: ChangedLines | None = field(default=None, compare=False, repr=False)
    # Some were past a limit, or withheld by the forge.
    lines_cut_short: bool = field(default=False, compare=False)
    # What the built-in rules read (see line_topics.py), stored so that they need no lines. None
    # until sought, which takes the whole diff: a line may only have moved to another file.
    quotes: tuple[Quote, ...] | None = field(default=None, compare=False)

    def changes_line(self, line: int | None) -> bool:
        if line is None or not self.new_lines:
            return False
        index = bisect_left(self.new_lines, line, key=lambda run: run[1])
        return index < len(self.new_lines) and self.new_lines[index][0] <= line


@dataclass(frozen=True, slots=True)
class CommitInfo:
    message: str = ""
    author_name: str = ""
    author_email: str = ""
    author_login: str = ""
    sha: str = ""
    # It only brings the base branch in, as a forge's "Update branch" button does.
    is_base_merge: bool = False


@dataclass(frozen=True, slots=True)
class Diff:
    files: tuple[FileChange, ...]
    # Oldest first.
    commits: tuple[CommitInfo, ...]
    cut_short: bool = False

    @property
    def fingerprint(self) -> str:
        """Empty for an incomplete diff, which therefore never matches another."""
        if self.cut_short or not self.has_modes or not all(file.digest for file in self.files):
            return ""
        return _hash(sorted(f"{file.digest}{file.mode}" for file in self.files))

    @property
    def has_modes(self) -> bool:
        return all(file.mode is not None for file in self.files)

    def without_modes(self) -> "Diff":
        return replace(self, files=tuple(replace(file, mode="") for file in self.files))


def read_file_change(
    *,
    path: str,
    status: FileStatus,
    lines: Sequence[str],
    previous_path: str = "",
    mode: str = "",
    binary_hash: str = "",
    line_numbers: Sequence[int] | None = None,
    old_numbers: Sequence[int] = (),
) -> FileChange:
    """Describe a file whose whole change is known.

    `lines` are the added and removed lines in order, each with its leading + or -. Context and
    the numbers of the added and the removed lines stay out of the digest: a rebase moves them.
    """
    added = [line[1:] for line in lines if line.startswith("+")]
    removed = [line[1:] for line in lines if line.startswith("-")]
    is_kept = kind_of(path) is not FileKind.LOCK
    kept, is_cut_short = number_lines(lines if is_kept else (), line_numbers or (), old_numbers)
    return FileChange(
        path=path,
        additions=len(added),
        deletions=len(removed),
        status=status,
        previous_path=previous_path,
        digest=_hash([path, previous_path, status, mode, binary_hash, *lines]),
        marks=marks_for(path, added, removed),
        new_lines=None if line_numbers is None else _ranges(line_numbers),
        lines=kept,
        lines_cut_short=is_cut_short,
    )


def partly_read(file: FileChange) -> FileChange:
    """For a file of which some lines are missing."""
    return replace(file, digest="", new_lines=None, lines_cut_short=True)


def within_storage_limit(files: Sequence[FileChange]) -> tuple[FileChange, ...]:
    """Generated files lose their lines first, and then the largest."""
    sizes = [sum(len(line.text) + 1 for line in file.lines or ()) for file in files]
    kept, room = list(files), MAX_CHARACTERS
    for index in sorted(
        range(len(files)), key=lambda i: (kind_of(files[i].path) is FileKind.GENERATED, sizes[i])
    ):
        if sizes[index] <= room:
            room -= sizes[index]
        else:
            kept[index] = replace(files[index], lines=(), lines_cut_short=True)
    return tuple(kept)


def is_base_merge(parents: Sequence[str], own_commits: Container[str]) -> bool:
    """A merged-in parent that is not one of the pull's own commits is on its base."""
    return any(parent not in own_commits for parent in parents[1:])


def _ranges(numbers: Sequence[int]) -> LineRanges:
    runs: list[tuple[int, int]] = []
    for number in sorted(numbers):
        first = runs.pop()[0] if runs and number <= runs[-1][1] + 1 else number
        runs.append((first, number))
    return tuple(runs)


def _hash(parts: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
