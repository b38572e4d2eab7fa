"""Tracing the lines that a fix replaced to the change that wrote them.

Lines are followed by their text, through each merged change's diff. Diffs are the same on every
forge and for every way of merging, whereas blame is not offered everywhere and names commits.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from reviewhub.core.domain.diffs import FileChange
from reviewhub.core.domain.file_kinds import PRODUCT_CODE, FileKind, is_translation, kind_of
from reviewhub.core.domain.line_marks import Mark
from reviewhub.escapes.domain.clues import is_revert, puts_back
from reviewhub.policy.domain.file_history import is_fix

TRACED_FOR = timedelta(days=90)
# A larger change is a rewrite, and most of what it replaces was not at fault.
MAX_REPLACED = 100
# The suspect must have written at least one in this many of the replaced lines.
ONE_IN = 3

_REPAIRS = re.compile(r"^(correct|repair)|\b(regression|crash(es)?|broken)\b", re.IGNORECASE)
_FIXES_NO_BUG = re.compile(
    r"^(add|feat|chore|docs?|style|tests?|ci|build|refactor)\b"
    r"|\b(typos?|(mis)?spell\w*|grammar|wording|lint(er|ing)?|docstrings?)\b"
    r"|\bfix\w*:? (the )?(formatting|whitespace|indentation|comments?)$",
    re.IGNORECASE,
)
_COMMENT = (
    r"#(?!\[|define|if|el|endif|[\w-]+ ?[{,.:])|//|/\*|\*(/| |$)|-- |<!--|\{/\*|\{#|\"\"\"|'''"
)
# A diff need not show where a block comment opens, so its lines are known by reading as prose.
_PROSE = r"[A-Z][a-z]*( [a-z']+,?){3}[^=;{}]*$|[^=;{}]*( [a-z']+,?){2}\.(\"\"\")?$"
_IMPORT = (
    r"(import|package|require(_relative|_once)?|(pub )?use|@import|@use) (?![=(]\s*\S)"
    r"|from \S+ import |using (static )?[\w.]+;|(\}|export .*) from [\"']"
    r"|(const|let|var) [^=]+= require\("
)
_NOT_CODE = re.compile(f"{_COMMENT}|{_PROSE}|{_IMPORT}")
_NOT_MARKUP = re.compile(f"{_COMMENT}|{_IMPORT}")
_GO_IMPORT = re.compile(r'([\w.]+ )?"[\w./-]+"$')
# Brackets, a lone keyword, a closing tag or one name of a list could be anyone's.
_TOO_COMMON = re.compile(r"\W*(\w+( as \w+)?\W*)?$")
_TRAILING_COMMENT = re.compile(r" (#|//) .*")
_LONGEST_LINE = 300


@dataclass(frozen=True, slots=True)
class Edit:
    """One file's part in a change."""

    path: str
    removed: Sequence[str] = ()
    added: Sequence[str] = ()
    previous_path: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Merge:
    # What its caller knows it by, such as a pull's number.
    key: int
    title: str
    at: datetime


@dataclass(frozen=True, slots=True)
class TracedLine:
    path: str
    text: str


@dataclass(frozen=True, slots=True)
class Trace:
    suspect: Merge
    # Those of the replaced lines that it wrote.
    lines: tuple[TracedLine, ...]


def fixes_a_bug(title: str) -> bool:
    if puts_back(title):
        return False
    is_repair = is_fix(title) or _REPAIRS.search(title)
    return is_revert(title) or bool(is_repair and not _FIXES_NO_BUG.search(title))


def is_traced(path: str) -> bool:
    return kind_of(path) in (*PRODUCT_CODE, FileKind.CONFIG) and not is_translation(path)


def edits_in(files: Iterable[FileChange]) -> list[Edit]:
    return [
        Edit(
            file.path,
            [line.text for line in file.lines or () if not line.is_added],
            [line.text for line in file.lines or () if line.is_added],
            file.previous_path,
        )
        for file in files
        if Mark.GENERATED not in file.marks
    ]


def sources(edits: Iterable[Edit], lines: Iterable[str]) -> set[str]:
    """The files that lost any of these lines, by the names that they had before."""
    wanted = {line.strip() for line in lines}
    return {
        edit.previous_path or edit.path
        for edit in edits
        if is_traced(edit.path)
        and _code(edit.path, (line for line in edit.removed if line.strip() in wanted))
    }


class Tracer:
    """Give it merges oldest first."""

    def __init__(self) -> None:
        # By path and then by a line's hash: who wrote each copy of it. None if that is unknown.
        self._writers: defaultdict[str, dict[int, tuple[Merge | None, ...]]] = defaultdict(dict)

    def add(self, merge: Merge, edits: Iterable[Edit]) -> Trace | None:
        """If it is a fix, returns the earlier merge that wrote most of what it replaced."""
        taken: defaultdict[int, list[tuple[Merge | None, TracedLine]]] = defaultdict(list)
        written: list[tuple[str, str]] = []
        for edit in edits:
            if edit.previous_path:
                self._writers[edit.path] = self._writers.pop(edit.previous_path, {})
            if not is_traced(edit.path) or _is_rewrapped(edit):
                continue
            for code, text in _code(edit.path, edit.removed):
                taken[hash(code)].append((self._take(edit.path, code), TracedLine(edit.path, text)))
            written += [(edit.path, code) for code, _ in _code(edit.path, edit.added)]
        for path, code in written:
            # A line that only moved, or was indented, keeps its writer.
            key, writers = hash(code), self._writers[path]
            writer = moved.pop()[0] if (moved := taken.get(key)) else merge
            writers[key] = (*writers.get(key, ())[-MAX_REPLACED:], writer)
        if not fixes_a_bug(merge.title):
            return None
        return _trace(merge, [each for copies in taken.values() for each in copies])

    def _take(self, path: str, code: str) -> Merge | None:
        """None also where copies of the line have different writers."""
        copies = self._writers[path].pop(hash(code), (None,))
        writer = copies[0] if len(set(copies)) == 1 else None
        if copies[1:]:
            self._writers[path][hash(code)] = (writer,) * (len(copies) - 1)
        return writer


def _trace(fix: Merge, replaced: list[tuple[Merge | None, TracedLine]]) -> Trace | None:
    votes = Counter(
        writer
        for writer, _ in replaced
        # A revert only brings older lines back.
        if writer and fix.at - writer.at <= TRACED_FOR and not is_revert(writer.title)
    )
    if not votes or (len(replaced) > MAX_REPLACED and not is_revert(fix.title)):
        return None
    suspect = max(votes, key=lambda writer: (votes[writer], writer.at, writer.key))
    if votes[suspect] * ONE_IN < len(replaced):
        return None
    return Trace(suspect, tuple(line for writer, line in replaced if writer is suspect))


def _code(path: str, lines: Iterable[str]) -> list[tuple[str, str]]:
    """Each line that does something: without its spaces and comment, and as it was written."""
    left_out = _NOT_MARKUP if kind_of(path) is FileKind.MARKUP else _NOT_CODE
    is_go, found = path.endswith(".go"), []
    for line in lines:
        text = line.strip()[:_LONGEST_LINE]
        if not text or left_out.match(text) or (is_go and _GO_IMPORT.match(text)):
            continue
        code = _TRAILING_COMMENT.sub("", text)
        if not _TOO_COMMON.match(code):
            found.append(("".join(code.split()), line[:_LONGEST_LINE].rstrip()))
    return found


def _is_rewrapped(edit: Edit) -> bool:
    if not edit.removed or len(edit.removed) == len(edit.added):
        return False
    return "".join("".join(edit.removed).split()) == "".join("".join(edit.added).split())
