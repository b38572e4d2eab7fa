"""A change's files, sorted once by kind for the base score and every rule."""

from dataclasses import dataclass

from reviewhub.domain.changes import Change, FileChange
from reviewhub.domain.file_kinds import FileKind, is_translation, kind_of
from reviewhub.domain.line_marks import Mark

Files = tuple[FileChange, ...]


@dataclass(frozen=True, slots=True)
class Shape:
    change: Change
    # What someone wrote: no lock file, generated file, image or pure rename.
    written: Files
    by_kind: dict[FileKind, Files]

    @property
    def behaviour(self) -> Files:
        """What was written, less the prose."""
        files = self.of_kind(*(kind for kind in self.by_kind if kind is not FileKind.DOCS))
        return tuple(file for file in files if not is_translation(file.path))

    def of_kind(self, *kinds: FileKind) -> Files:
        return tuple(file for kind in kinds for file in self.by_kind.get(kind, ()))


def shape_of(change: Change) -> Shape:
    written = tuple(file for file in change.files if is_written(file))
    by_kind: dict[FileKind, list[FileChange]] = {}
    for file in written:
        by_kind.setdefault(kind_of(file.path), []).append(file)
    return Shape(change, written, {kind: tuple(files) for kind, files in by_kind.items()})


def is_written(file: FileChange) -> bool:
    return (
        file.additions + file.deletions > 0
        and kind_of(file.path) not in (FileKind.LOCK, FileKind.GENERATED, FileKind.OTHER)
        and Mark.GENERATED not in file.marks
    )


def lines_in(files: Files) -> int:
    return sum(file.additions + file.deletions for file in files)
