"""Fingerprints: whether two diffs make the same change."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reviewhub.core.domain.changes import CommitInfo, FileChange, FileStatus, LineRanges
from reviewhub.core.domain.line_marks import marks_for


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
) -> FileChange:
    """Describe a file whose whole change is known.

    `lines` are the added and removed lines in order, each with its leading + or -. Context and
    `line_numbers`, those of the added lines, stay out of the digest: a clean rebase moves them.
    """
    added = [line[1:] for line in lines if line.startswith("+")]
    removed = [line[1:] for line in lines if line.startswith("-")]
    return FileChange(
        path=path,
        additions=len(added),
        deletions=len(removed),
        status=status,
        previous_path=previous_path,
        digest=_hash([path, previous_path, status, mode, binary_hash, *lines]),
        marks=marks_for(path, added, removed),
        new_lines=None if line_numbers is None else _ranges(line_numbers),
    )


def _ranges(numbers: Sequence[int]) -> LineRanges:
    runs: list[tuple[int, int]] = []
    for number in sorted(numbers):
        first = runs.pop()[0] if runs and number <= runs[-1][1] + 1 else number
        runs.append((first, number))
    return tuple(runs)


def _hash(parts: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
