"""The record of changes, fixes and bugs that each path builds up."""

import re
from collections.abc import Iterable, MutableMapping

from reviewhub.core.domain.diffs import FileChange
from reviewhub.policy.domain.change import FileHistory

_FIX = re.compile(r"\b((hot|bug)?fix(e[sd]|ing|up)?|bug(s|gy)?|wrong\w*|fail\w*|problems?)\b", re.I)
_NO_RECORD = FileHistory()


def is_fix(title: str) -> bool:
    return _FIX.search(title) is not None


def record_merge(
    history: MutableMapping[str, FileHistory], paths: Iterable[str], *, title: str
) -> None:
    fixes = int(is_fix(title))
    for path in paths:
        past = history.get(path, _NO_RECORD)
        history[path] = FileHistory(past.changes + 1, past.fixes + fixes, past.bugs)


def record_bug(history: MutableMapping[str, FileHistory], paths: Iterable[str]) -> None:
    for path in paths:
        past = history.get(path, _NO_RECORD)
        history[path] = FileHistory(past.changes, past.fixes, past.bugs + 1)


class Renames:
    """Where each file that moved is now."""

    def __init__(self) -> None:
        self._moved_to: dict[str, str] = {}

    def note(self, file: FileChange) -> None:
        # A path that is in use is never followed as a rename, which also prevents cycles.
        self._moved_to.pop(file.path, None)
        if file.previous_path and file.previous_path != file.path:
            self._moved_to[file.previous_path] = file.path

    def latest(self, path: str) -> str:
        while path in self._moved_to:
            path = self._moved_to[path]
        return path
