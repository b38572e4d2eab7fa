"""A change as detection and scoring see it, wherever it came from."""

from bisect import bisect_left
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

# The first and last line of each run, in order.
LineRanges = tuple[tuple[int, int], ...]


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
    # What its lines showed (see line_marks.py), kept so that scoring again needs no patch.
    marks: tuple[str, ...] = ()
    # Where its added lines are in the new file; None if unknown. A clean rebase moves them, so
    # they play no part in whether two changes are the same.
    new_lines: LineRanges | None = field(default=None, compare=False)
    # Its mode at the head, unless ordinary, from a forge whose diffs have none for the digest to
    # take in. None if it could not be read.
    mode: str | None = ""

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


def is_base_merge(parents: Sequence[str], own_commits: Container[str]) -> bool:
    """A merged-in parent that is not one of the pull's own commits is on its base."""
    return any(parent not in own_commits for parent in parents[1:])
