"""The modes of a pull's files, which GitHub gives only in a commit's tree."""

from collections.abc import Sequence
from dataclasses import replace
from posixpath import split

from pydantic import BaseModel, TypeAdapter

from reviewhub.core.adapters.errors import ForgeError, ForgeRefused, NotFound, RateLimited
from reviewhub.core.adapters.http import ForgeClient, Params
from reviewhub.core.domain.diffs import FileChange, FileStatus
from reviewhub.core.domain.text import Text
from reviewhub.forges.adapters.gitea.replies import Sha

# Each costs a request. Past this many, the diff has no fingerprint.
MAX_FOLDERS = 30

_ORDINARY = "100644"


class _Entry(BaseModel):
    path: Text
    mode: Text
    sha: Sha = ""


class _Tree(BaseModel):
    tree: list[_Entry]


_TREE = TypeAdapter(_Tree)


class GitHubModes:
    """One reading of one commit's tree."""

    def __init__(self, client: ForgeClient, *, repository_route: str, sha: str) -> None:
        self._client = client
        self._route = f"{repository_route}/git/trees"
        self._sha = sha
        self._entries: dict[str, _Entry] = {}
        self._folders_read: set[str] = set()

    def add_to(self, files: Sequence[FileChange]) -> tuple[FileChange, ...]:
        try:
            self._read_all()
            return tuple(replace(file, mode=self._mode(file)) for file in files)
        except (ForgeRefused, NotFound):
            # It takes Contents, which a token need not have.
            return tuple(replace(file, mode=None) for file in files)

    def _read_all(self) -> None:
        try:
            self._read(self._sha, "", {"recursive": 1})
        except (ForgeRefused, NotFound, RateLimited):
            raise
        except ForgeError:
            # A very large tree may fail whole, and can still be read by folder.
            return

    def _mode(self, file: FileChange) -> str | None:
        if file.status is FileStatus.REMOVED:
            return ""
        if entry := self._find(file.path):
            return "" if entry.mode == _ORDINARY else entry.mode
        return None

    def _find(self, path: str) -> _Entry | None:
        """GitHub cuts a tree short at 100,000 entries, so a missing path's folder is read."""
        folder = split(path)[0]
        if path not in self._entries and folder not in self._folders_read:
            parent = self._find(folder) if folder else None
            if (parent or not folder) and len(self._folders_read) < MAX_FOLDERS:
                self._folders_read.add(folder)
                self._read(parent.sha if parent else self._sha, folder and f"{folder}/", {})
        return self._entries.get(path)

    def _read(self, sha: str, prefix: str, query: Params) -> None:
        # Fetched through `pages`, to keep a one-off reply out of the cache.
        reply = next(self._client.pages(f"{self._route}/{sha}", query, keep=False))
        self._entries |= {prefix + entry.path: entry for entry in reply.read(_TREE).tree}
