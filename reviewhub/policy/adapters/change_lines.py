"""Changes and events as JSON Lines, which is what `score` reads."""

import codecs
import json
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated, NotRequired

from pydantic import Field, TypeAdapter, ValidationError

# pydantic reads typing's own TypedDict only from Python 3.12 on.
from typing_extensions import TypedDict
from unidiff.errors import UnidiffParseError

from reviewhub.core.domain.changed_lines import read_hunks
from reviewhub.core.domain.diffs import (
    CommitInfo,
    FileChange,
    FileStatus,
    partly_read,
    read_file_change,
)
from reviewhub.core.domain.text import storable
from reviewhub.policy.domain.change import Change

_Count = Annotated[int, Field(ge=0, le=10**12)]


class _Commit(TypedDict, total=False):
    message: str | None
    author_name: str | None
    author_email: str | None


class _File(TypedDict):
    path: str
    additions: NotRequired[_Count | None]
    deletions: NotRequired[_Count | None]
    previous_path: NotRequired[str | None]
    patch: NotRequired[str | None]


class _Line(TypedDict, total=False):
    id: str | None
    bug_in: str | None
    title: str | None
    body: str | None
    branch: str | None
    author_login: str | None
    author_email: str | None
    labels: list[str] | None
    created_at: datetime | None
    commits: list[_Commit] | None
    files: list[_File] | None
    files_cut_short: bool | None
    ticket: str | None
    repository: str | None
    merged: bool | None


_LINE = TypeAdapter(_Line)


class BadLine(Exception):
    """The cause, in one line."""


@dataclass(frozen=True, slots=True)
class ChangeLine:
    id: str
    change: Change
    is_merged: bool


@dataclass(frozen=True, slots=True)
class BugLine:
    change_id: str


def read_line(data: bytes) -> ChangeLine | BugLine:
    line = _validated(data)
    if (change_id := line.get("id")) is not None:
        return ChangeLine(change_id, _change(line), bool(line.get("merged")))
    if (change_id := line.get("bug_in")) is not None:
        return BugLine(change_id)
    raise BadLine('it has neither "id" (a change) nor "bug_in" (an event)')


def _validated(data: bytes) -> _Line:
    try:
        # pydantic's own parser refuses half an emoji, which a truncated title can end in.
        value = json.loads(data.removeprefix(codecs.BOM_UTF8).decode())
    except UnicodeDecodeError as error:
        raise BadLine("it is not UTF-8 text") from error
    except json.JSONDecodeError as error:
        raise BadLine(f"it is not JSON: {error.msg} (column {error.pos + 1})") from error
    except (RecursionError, ValueError) as error:
        raise BadLine("it is nested too deeply, or has a number that is too long") from error
    if not isinstance(value, dict):
        raise BadLine("it is not a JSON object")
    try:
        return _LINE.validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadLine(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error


def _change(line: _Line) -> Change:
    return Change(
        title=line.get("title") or "",
        body=line.get("body") or "",
        branch=line.get("branch") or "",
        author_login=line.get("author_login") or "",
        author_email=line.get("author_email") or "",
        labels=tuple(line.get("labels") or ()),
        created_at=line.get("created_at"),
        commits=tuple(map(_commit, line.get("commits") or ())),
        files=tuple(map(_file, line.get("files") or ())),
        files_cut_short=bool(line.get("files_cut_short")),
        ticket=line.get("ticket") or "",
        repository=line.get("repository") or "",
    )


def _commit(commit: _Commit) -> CommitInfo:
    return CommitInfo(
        message=commit.get("message") or "",
        author_name=commit.get("author_name") or "",
        author_email=commit.get("author_email") or "",
    )


def _file(file: _File) -> FileChange:
    previous_path = file.get("previous_path") or ""
    counted = FileChange(
        path=file["path"],
        additions=file.get("additions") or 0,
        deletions=file.get("deletions") or 0,
        status=FileStatus.RENAMED if previous_path else FileStatus.MODIFIED,
        previous_path=previous_path,
    )
    patch = file.get("patch")
    return _with_patch(counted, patch) if patch else counted


def _with_patch(counted: FileChange, patch: str) -> FileChange:
    try:
        hunks = read_hunks(storable(patch).removesuffix("\n") + "\n")
    except (UnidiffParseError, ValueError) as error:
        raise BadLine(
            f"files: the patch of {counted.path!r} is not one file's whole hunks, from the first @@"
        ) from error
    read = read_file_change(
        path=counted.path,
        status=counted.status,
        previous_path=counted.previous_path,
        lines=hunks.lines,
        line_numbers=hunks.numbers,
        old_numbers=hunks.old_numbers,
    )
    if read.additions >= counted.additions and read.deletions >= counted.deletions:
        return read
    return replace(
        partly_read(read),
        additions=max(read.additions, counted.additions),
        deletions=max(read.deletions, counted.deletions),
    )
