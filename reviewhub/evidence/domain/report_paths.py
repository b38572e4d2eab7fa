"""Matching a report's paths to a pull's files. Each tool writes paths differently."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from reviewhub.core.domain.diffs import FileChange, FileStatus

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_CLIMB = re.compile(r"^(\.\./)+")
# Tools that name a file by its module or class leave these folders out.
_SOURCE_ROOTS = ("src", "java", "kotlin", "scala", "groovy")
_LONGEST_PATH = 1024


class ChangedFiles:
    def __init__(self, files: Sequence[FileChange]) -> None:
        self._by_path = {file.path: file for file in files if file.status is not FileStatus.REMOVED}
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for path in self._by_path:
            for ending in _endings(path):
                if "/" in ending or path.split("/")[-2] in _SOURCE_ROOTS:
                    self._by_ending[ending].append(path)

    def named_by(self, reported: Iterable[str]) -> dict[str, FileChange]:
        """Takes all the paths of one report, since together they show where its tool ran."""
        plain = {path: self._plain(path) for path in set(reported) if len(path) <= _LONGEST_PATH}
        absolute = {path for path in plain.values() if _ABSOLUTE.match(path)}
        found = self._below_checkout(absolute) | self._relative(set(plain.values()) - absolute)
        return {path: self._by_path[found[each]] for path, each in plain.items() if each in found}

    def _plain(self, path: str) -> str:
        if path in self._by_path:
            return path
        path = unquote(path).removeprefix("file://").replace("\\", "/")
        path = _CLIMB.sub("", posixpath.normpath(path))
        # mutmut names a package's own file as if it were a module.
        package = f"{path.removesuffix('.py')}/__init__.py"
        is_known = package in self._by_path or package in self._by_ending
        return package if path.endswith(".py") and is_known else path

    def _relative(self, paths: set[str]) -> dict[str, str]:
        # One exact match shows that the tool ran at the top, so its other paths are whole too.
        if exact := paths & self._by_path.keys():
            return {path: path for path in exact}
        claims = {
            self._by_ending[path][0]: path
            for path in sorted(paths, key=len)
            if len(self._by_ending.get(path, ())) == 1
        }
        return {path: changed for changed, path in claims.items()}

    def _below_checkout(self, paths: set[str]) -> dict[str, str]:
        by_root: dict[str, dict[str, str]] = defaultdict(dict)
        for path in paths:
            for ending in _endings(path):
                if ending in self._by_path:
                    by_root[path.removesuffix(ending)][path] = ending
        if not by_root:
            return {}
        # A deeper root would take lib/tax.py for the tax.py at the top.
        root = min(by_root, key=lambda each: (len(each), each))
        is_by_name_alone = not any("/" in changed for changed in by_root[root].values())
        if is_by_name_alone and not all(path.startswith(root) for path in paths):
            return {}
        return by_root[root]


def _endings(path: str) -> list[str]:
    return [path[slash.end() :] for slash in re.finditer("/", path)]
