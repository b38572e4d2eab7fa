"""A change as detection and scoring see it, with its files sorted once by kind."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from reviewhub.core.domain.changed_lines import Quote
from reviewhub.core.domain.diffs import CommitInfo, FileChange
from reviewhub.core.domain.file_kinds import FileKind, is_translation, kind_of
from reviewhub.core.domain.line_marks import Mark
from reviewhub.core.domain.line_topics import with_quotes
from reviewhub.evidence.domain.pull_evidence import PullEvidence

Files = tuple[FileChange, ...]
# The files and lines that make a condition hold.
Found = tuple[FileChange | Quote, ...]


@dataclass(frozen=True, slots=True)
class Change:
    title: str = ""
    body: str = ""
    branch: str = ""
    author_login: str = ""
    author_email: str = ""
    labels: tuple[str, ...] = ()
    created_at: datetime | None = None
    commits: tuple[CommitInfo, ...] = ()
    files: tuple[FileChange, ...] = ()
    files_cut_short: bool = False
    # The linked ticket's text. A pasted request is left out, so pasting never lowers a tier.
    ticket: str = ""
    # As HOST/PATH; empty outside a connected repository.
    repository: str = ""
    evidence: PullEvidence = field(default_factory=PullEvidence)


@dataclass(frozen=True, slots=True)
class Shape:
    change: Change
    # What someone wrote: no lock file, generated file, image or pure rename.
    written: Files
    by_kind: dict[FileKind, Files]
    # By topic.
    quotes: dict[str, tuple[Quote, ...]]

    @property
    def behaviour(self) -> Files:
        """What was written, less the prose."""
        files = self.of_kind(*(kind for kind in self.by_kind if kind is not FileKind.DOCS))
        return tuple(file for file in files if not is_translation(file.path))

    def of_kind(self, *kinds: FileKind) -> Files:
        return tuple(file for kind in kinds for file in self.by_kind.get(kind, ()))


def shape_of(change: Change) -> Shape:
    if (files := with_quotes(change.files)) is not change.files:
        change = replace(change, files=files)
    written = tuple(file for file in change.files if is_written(file))
    by_kind: dict[FileKind, list[FileChange]] = {}
    for file in written:
        by_kind.setdefault(kind_of(file.path), []).append(file)
    quotes: dict[str, tuple[Quote, ...]] = {}
    for quote in (quote for file in written for quote in file.quotes or ()):
        quotes[quote.topic] = (*quotes.get(quote.topic, ()), quote)
    return Shape(change, written, {kind: tuple(files) for kind, files in by_kind.items()}, quotes)


def is_written(file: FileChange) -> bool:
    return (
        file.additions + file.deletions > 0
        and kind_of(file.path) not in (FileKind.LOCK, FileKind.GENERATED, FileKind.OTHER)
        and Mark.GENERATED not in file.marks
    )


def lines_in(files: Files) -> int:
    return sum(file.additions + file.deletions for file in files)


@dataclass(frozen=True, slots=True)
class FileHistory:
    """What is known of one path before the change."""

    changes: int = 0
    fixes: int = 0
    bugs: int = 0


@dataclass(frozen=True, slots=True)
class Reason:
    text: str
    points: float
    # The rule's name; empty for the base score.
    rule: str = ""
    # Apart from the text, which also reaches people who are not shown the code.
    quotes: tuple[Quote, ...] = ()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def file_name(path: str) -> str:
    return path.rpartition("/")[2]
