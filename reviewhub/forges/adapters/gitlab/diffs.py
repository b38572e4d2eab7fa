"""A merge request's diff, as far as GitLab will show it."""

import re
from contextlib import suppress
from itertools import islice
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter
from unidiff.errors import UnidiffParseError

from reviewhub.core.adapters.errors import ForgeError, ForgeUnavailable, HeadMoved, RateLimited
from reviewhub.core.adapters.http import ForgeClient
from reviewhub.core.domain.changed_lines import Hunks, read_hunks
from reviewhub.core.domain.diffs import Diff, FileChange, FileStatus, partly_read, read_file_change
from reviewhub.core.domain.forge_facts import PullFacts
from reviewhub.core.domain.text import Text
from reviewhub.forges.adapters.gitlab import replies
from reviewhub.forges.adapters.gitlab.authors import CommitAuthors
from reviewhub.forges.adapters.patches import MAX_FILES

# Each costs a request. Past this many, the diff has no fingerprint.
MAX_BLOBS = 30

# Some versions answer 500 to a page of more than 30 diffs.
_DIFF_PAGES = {"per_page": 25}
_HUNK = re.compile(r"^@@ ", re.MULTILINE)
_BINARY = re.compile(r"^Binary files ", re.MULTILINE)
# Git's names for a file of no bytes, in SHA-1 and in SHA-256.
_EMPTY_BLOBS = ("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dc")


class File(BaseModel):
    old_path: Text
    new_path: Text
    a_mode: Text = ""
    b_mode: Text = ""
    diff: Text = ""
    new_file: bool = False
    renamed_file: bool = False
    deleted_file: bool = False
    generated_file: bool | None = None
    # Older versions send an empty diff without saying why.
    collapsed: bool | None = None
    too_large: bool | None = None

    @property
    def status(self) -> FileStatus:
        if self.renamed_file:
            return FileStatus.RENAMED
        if self.new_file:
            return FileStatus.ADDED
        return FileStatus.REMOVED if self.deleted_file else FileStatus.MODIFIED

    @property
    def new_mode(self) -> str:
        return self.b_mode if self.b_mode != self.a_mode and not self.deleted_file else ""

    @property
    def is_withheld(self) -> bool:
        shows_no_change = self.status is FileStatus.MODIFIED and not (self.diff or self.new_mode)
        return bool(self.collapsed or self.too_large or shows_no_change)

    def hunks(self) -> Hunks:
        if hunk := _HUNK.search(self.diff):
            with suppress(UnidiffParseError):
                return read_hunks(self.diff[hunk.start() :].removesuffix("\n") + "\n")
        return Hunks()


_FILES = TypeAdapter(list[File])


class GitLabDiff:
    """One reading of one merge request."""

    def __init__(
        self, client: ForgeClient, authors: CommitAuthors, *, project_id: int, pull: PullFacts
    ) -> None:
        self._client = client
        self._authors = authors
        self._project = f"/projects/{project_id}"
        self._route = f"{self._project}/merge_requests/{pull.number}"
        self._pull = pull
        self._blobs_left = MAX_BLOBS

    def read(self) -> Diff:
        """The lists belong to no commit and trail a push, so the head is checked either side."""
        self._unmoved()
        pages = self._client.pages(f"{self._route}/commits", replies.FULL_PAGES, keep=False)
        commits = [commit for page in pages for commit in page.read(replies.COMMITS)]
        pages = self._client.pages(f"{self._route}/diffs", _DIFF_PAGES, keep=False)
        files = list(islice((file for page in pages for file in page.read(_FILES)), MAX_FILES))
        infos = self._authors.describe(commits[::-1])
        after = self._unmoved()
        if (files or commits) and self._pull.head_sha not in {commit.id for commit in commits}:
            raise self._moved()
        overflowed = after.changes_count.endswith("+") or len(files) == MAX_FILES
        lacks_files = overflowed or len(files) < (after.facts().file_count or 0)
        # A withheld file has no line counts either, and must not pass for a small change.
        lacks_lines = any(file.is_withheld and not file.generated_file for file in files)
        return Diff(
            files=tuple(map(self._change, files)),
            commits=infos,
            cut_short=lacks_files or lacks_lines,
        )

    def _unmoved(self) -> replies.MergeRequest:
        now, pull = self._client.get(self._route).read(replies.MERGE_REQUEST), self._pull
        refs = now.diff_refs or replies.DiffRefs()
        is_same_head = now.sha == refs.head_sha == pull.head_sha
        # A pull taken from a list has no base commit to compare.
        is_same_base = now.target_branch == pull.base_branch and pull.base_sha in (
            "",
            refs.base_sha,
        )
        if not (is_same_head and is_same_base):
            raise self._moved()
        return now

    def _moved(self) -> HeadMoved:
        return HeadMoved(f"GitLab has not caught up with a push to !{self._pull.number}.")

    def _change(self, file: File) -> FileChange:
        hunks = file.hunks()
        lines, blob, is_whole = hunks.lines, "", not file.is_withheld
        # Bytes that are not UTF-8 all arrive as the same character.
        if is_whole and (not lines or "\ufffd" in file.diff):
            blob = self._blob_id(file)
            is_whole = bool(blob) and (bool(lines) or _may_lack_lines(file, blob))
        change = read_file_change(
            path=file.new_path,
            status=file.status,
            lines=lines,
            line_numbers=hunks.numbers,
            old_numbers=hunks.old_numbers,
            previous_path=file.old_path if file.renamed_file else "",
            mode=file.new_mode,
            binary_hash=blob,
        )
        return change if is_whole else partly_read(change)

    def _blob_id(self, file: File) -> str:
        ref = self._pull.base_sha if file.deleted_file else self._pull.head_sha
        self._blobs_left -= 1
        if self._blobs_left < 0 or not ref:
            return ""
        route = f"{self._project}/repository/files/{quote(file.new_path, safe='')}"
        try:
            return str(self._client.head(route, {"ref": ref}).headers.get("x-gitlab-blob-id", ""))
        except (RateLimited, ForgeUnavailable):
            raise
        except ForgeError:
            return ""


def _may_lack_lines(file: File, blob: str) -> bool:
    if _BINARY.search(file.diff) or blob.startswith(_EMPTY_BLOBS):
        return True
    is_said_to_be_whole = file.collapsed is False
    return not _HUNK.search(file.diff) and (
        is_said_to_be_whole or not (file.new_file or file.deleted_file)
    )
