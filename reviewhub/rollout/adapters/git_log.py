"""Streaming a clone's commits, oldest first."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import IO

from reviewhub.core.domain.diffs import CommitInfo, FileChange, FileStatus
from reviewhub.rollout.adapters.git_clone import Clone, GitError
from reviewhub.rollout.domain.history import PastCommit

_FIELDS = ("%H", "%P", "%an", "%ae", "%at", "%B")
_STATUSES = {b"A": FileStatus.ADDED, b"D": FileStatus.REMOVED, b"R": FileStatus.RENAMED}


def count_commits(clone: Clone) -> int:
    return int(clone.ask("rev-list", "--count", clone.head, "--"))


def first_parents(clone: Clone) -> list[str]:
    """The merges and pushes that make up the branch, newest first."""
    return clone.ask("rev-list", "--first-parent", clone.head, "--").split()


def has_file_lists(clone: Clone) -> bool:
    if not clone.is_partial:
        return True
    try:
        clone.ask("rev-list", "--objects", "--quiet", "--filter=blob:none", clone.head, "--")
    except GitError:
        return False
    return True


def rename_options(clone: Clone) -> tuple[str, ...]:
    """Finding a file that was edited as it moved takes contents, which a partial clone lacks."""
    return "-M100%" if clone.is_partial else "-M", "-l1000"


def read_commits(clone: Clone, *, with_files: bool) -> Generator[PastCommit, None, None]:
    options = ["-z", "--reverse", "--date-order", "--encoding=UTF-8"]
    options += ["--format=" + "%x00".join(_FIELDS)]
    if with_files:
        options += ["--raw", "--no-abbrev", "--diff-merges=first-parent", *rename_options(clone)]
    with clone.start("log", *options, clone.head, "--") as git:
        assert git.stdout
        for commit in _commits(_fields(git.stdout)):
            # With its parents cut off, a commit seems to add every file there is.
            yield replace(commit, files=()) if commit.info.sha in clone.boundary else commit


def _commits(fields: Iterator[bytes]) -> Iterator[PastCommit]:
    field = next(fields, None)
    while field is not None:
        header = [each.decode(errors="replace") for each in (field, *islice(fields, 5))]
        if len(header) < len(_FIELDS):
            return
        sha, parents, name, email, seconds, message = header
        files = []
        while (field := next(fields, None)) and field.lstrip().startswith(b":"):
            files.append(_file(field, fields))
        info = CommitInfo(message.strip(), author_name=name, author_email=email, sha=sha.strip())
        yield PastCommit(info, _moment(seconds), tuple(files), tuple(parents.split()))


def _file(entry: bytes, fields: Iterator[bytes]) -> FileChange:
    status = _STATUSES.get(entry.split()[-1][:1], FileStatus.MODIFIED)
    previous = _path(next(fields, b"")) if status is FileStatus.RENAMED else ""
    return FileChange(_path(next(fields, b"")), status=status, previous_path=previous)


def _path(name: bytes) -> str:
    return name.decode(errors="backslashreplace")


def _moment(seconds: str) -> datetime | None:
    try:
        return datetime.fromtimestamp(int(seconds), UTC)
    except (ValueError, OverflowError, OSError):
        return None


def _fields(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    # Reads grow with a long field, which would otherwise be copied once for each.
    while chunk := stream.read(max(1 << 14, len(rest))):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from whole
