"""How one revision of a pull differs from an earlier one, and where a forge shows it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from reviewhub.core.domain.diffs import FileChange
from reviewhub.core.domain.forge_facts import ForgeKind


class Difference(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    DROPPED = "dropped"
    # The forge gave no lines for it, as with a binary file, or no mode.
    UNKNOWN = "may have changed"


@dataclass(frozen=True, slots=True)
class FileDifference:
    path: str
    difference: Difference


def compare_files(
    earlier: Iterable[FileChange], current: Iterable[FileChange]
) -> list[FileDifference]:
    """A file is added or dropped as part of the pull, whatever the pull does to it."""
    before, after = ({file.path: file for file in files} for files in (earlier, current))
    return [
        FileDifference(path, difference)
        for path in sorted(before.keys() | after.keys())
        if (difference := _difference(before.get(path), after.get(path)))
    ]


def compare_url(kind: ForgeKind, repository_url: str, earlier_sha: str, sha: str) -> str:
    """Head against head: from the merge base, a force-push would show the whole pull again."""
    if kind is ForgeKind.SAMPLE or earlier_sha == sha:
        return ""
    if kind is ForgeKind.GITLAB:
        return f"{repository_url}/-/compare/{earlier_sha}...{sha}?straight=true"
    return f"{repository_url}/compare/{earlier_sha}..{sha}"


def diff_url(kind: ForgeKind, pull_url: str, path: str) -> str:
    """Each forge names a file's place on the pull's diff by a hash of its path."""
    if kind is ForgeKind.SAMPLE:
        return ""
    algorithm = "sha256" if kind is ForgeKind.GITHUB else "sha1"
    name = hashlib.new(algorithm, path.encode(), usedforsecurity=False).hexdigest()
    place = f"diffs#{name}" if kind is ForgeKind.GITLAB else f"files#diff-{name}"
    return f"{pull_url}/{place}"


def _difference(before: FileChange | None, after: FileChange | None) -> Difference | None:
    if before is None:
        return Difference.ADDED
    if after is None:
        return Difference.DROPPED
    if before.digest and after.digest:
        if before.digest != after.digest:
            return Difference.CHANGED
        if before.mode is None or after.mode is None:
            return Difference.UNKNOWN
        return None if before.mode == after.mode else Difference.CHANGED
    return Difference.UNKNOWN if before == after else Difference.CHANGED
