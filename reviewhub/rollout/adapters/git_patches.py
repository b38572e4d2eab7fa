"""The changed lines of chosen commits, from one git process that stays open."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import groupby
from operator import itemgetter

from reviewhub.core.domain.diffs import FileChange, read_file_change
from reviewhub.rollout.adapters.git_clone import Clone, GitError
from reviewhub.rollout.adapters.git_log import rename_options
from reviewhub.rollout.domain.history import PastCommit

# Git echoes a line that names no commit, and no line of a patch looks like this one.
_END = b"~\n"
_OPTIONS = ("--stdin", "-r", "--root", "--no-commit-id", "--patch", "--unified=0")
_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Patches:
    def __init__(self, clone: Clone) -> None:
        self._clone = clone
        self._running = ExitStack()
        self._git: subprocess.Popen[bytes] | None = None

    def files_of(self, commit: PastCommit) -> tuple[FileChange, ...] | None:
        """None if a partial clone lacks their contents."""
        try:
            # A file that changes type has two patches under the same header.
            patches = groupby(self._lines(commit), key=itemgetter(0))
            return tuple(
                _read(file, (line for _, line in lines if line))
                for file, (_, lines) in zip(commit.files, patches, strict=True)
            )
        except GitError:
            if self._clone.is_partial:
                return None
            raise

    def close(self) -> None:
        with suppress(GitError):
            self._running.close()

    def _lines(self, commit: PastCommit) -> Iterator[tuple[bytes, str]]:
        """Each line of a hunk with its file's header; an empty one opens each file."""
        git = self._git = self._git or self._running.enter_context(
            self._clone.start("diff-tree", *_OPTIONS, *rename_options(self._clone))
        )
        assert git.stdin
        assert git.stdout
        # A merge is compared with its first parent alone.
        git.stdin.write(f"{' '.join([commit.info.sha, *commit.parents[:1]])}\n".encode() + _END)
        git.stdin.flush()
        header, in_hunks = b"", False
        for line in git.stdout:
            if line == _END:
                return
            if line.startswith(b"diff --git "):
                header, in_hunks = line, False
                yield header, ""
            elif line.startswith(b"@@") or (in_hunks and line.startswith((b"+", b"-"))):
                in_hunks = True
                yield header, line.decode(errors="replace").removesuffix("\n")
        self._git = None
        self._running.close()
        raise GitError(f"git stopped while reading commit {commit.info.sha}.")


def _read(file: FileChange, hunks: Iterable[str]) -> FileChange:
    """The hunks have no context, so each header gives its lines' numbers."""
    lines: list[str] = []
    numbers: list[int] = []
    old_numbers: list[int] = []
    for line in hunks:
        if header := _HUNK.match(line):
            old, removed, new, added = map(int, header.groups("1"))
            old_numbers += range(old, old + removed)
            numbers += range(new, new + added)
        else:
            lines.append(line)
    return read_file_change(
        path=file.path,
        status=file.status,
        previous_path=file.previous_path,
        lines=lines,
        line_numbers=numbers,
        old_numbers=old_numbers,
    )
