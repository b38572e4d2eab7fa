"""GitHub's list of a pull's files, read into file changes."""

from dataclasses import replace

from pydantic import BaseModel, TypeAdapter
from unidiff.errors import UnidiffParseError

from reviewhub.core.domain.changed_lines import Hunks, read_hunks
from reviewhub.core.domain.diffs import FileChange, FileStatus, partly_read, read_file_change
from reviewhub.core.domain.text import Text
from reviewhub.forges.adapters.gitea.replies import Sha

_STATUSES = {
    "added": FileStatus.ADDED,
    "copied": FileStatus.ADDED,
    "removed": FileStatus.REMOVED,
    "renamed": FileStatus.RENAMED,
}


class File(BaseModel):
    filename: Text
    previous_filename: Text = ""
    status: Text
    # Of the file's content.
    sha: Sha = ""
    additions: int
    deletions: int
    # Left out for a binary or very large file, and where no line changed.
    patch: Text = ""

    def change(self) -> FileChange:
        status = _STATUSES.get(self.status, FileStatus.MODIFIED)
        hunks = self._hunks()
        # Bytes that are not UTF-8 all arrive as the same character.
        needs_hash = not hunks.lines or "\ufffd" in self.patch
        change = read_file_change(
            path=self.filename,
            status=status,
            lines=hunks.lines,
            line_numbers=hunks.numbers,
            old_numbers=hunks.old_numbers,
            previous_path=self.previous_filename if status is FileStatus.RENAMED else "",
            binary_hash=self.sha if needs_hash else "",
        )
        has_every_line = (change.additions, change.deletions) == (self.additions, self.deletions)
        if has_every_line and (self.sha or not needs_hash):
            return change
        return replace(partly_read(change), additions=self.additions, deletions=self.deletions)

    def _hunks(self) -> Hunks:
        try:
            return read_hunks(f"{self.patch}\n") if self.patch else Hunks()
        except UnidiffParseError:
            return Hunks()


FILES = TypeAdapter(list[File])
