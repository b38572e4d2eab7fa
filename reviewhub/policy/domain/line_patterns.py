"""Admins' own patterns for changed lines. RE2 runs them, in time linear in the line."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import re2

from reviewhub.core.domain.diffs import FileChange
from reviewhub.core.domain.line_topics import Located, not_moved, pattern_set, with_quotes

# Linear time still grows with the pattern, which counted repeats can blow up.
_LARGEST_PROGRAM = 5000
# Room for all of a policy's patterns at once. It is taken only as needed.
_MAX_MEMORY = 64 << 20


@lru_cache(maxsize=256)
def line_matcher(pattern: str) -> Any:
    """Raises ValueError for a pattern that is malformed, too large or true of every line."""
    if "\b" in pattern:
        raise ValueError(
            "between double quotes \\b is a backspace, so the pattern would match nothing; "
            "put it between single quotes"
        )
    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    try:
        matcher = re2.compile(pattern.encode(), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise ValueError(
            f"the pattern {pattern} cannot be read ({cause}); write it in RE2's syntax, which has "
            "no look-around or back-references, with \\ before a literal ( [ or *"
        ) from error
    if matcher.programsize > _LARGEST_PROGRAM:
        raise ValueError(f"the pattern {pattern} is too large; use fewer or smaller repeats")
    if matcher.search(b"") and matcher.search(b"\0"):
        raise ValueError(f"the pattern {pattern} matches every line; make it need some text")
    return matcher


def matching_lines(files: Sequence[FileChange], patterns: Collection[str]) -> list[Located]:
    """Moved lines among them."""
    if not patterns:
        return []
    matches = _pattern_set(frozenset(patterns)).Match
    return [
        (index, line)
        for index, file in enumerate(files)
        for line in file.lines or ()
        if matches(line.text)
    ]


def fresh_matches(files: Sequence[FileChange], patterns: Collection[str]) -> list[Located]:
    return list(not_moved(matching_lines(files, patterns)))


def with_matching_lines_only(
    files: Sequence[FileChange], patterns: Collection[str]
) -> tuple[FileChange, ...]:
    """They score the same under these patterns, and hundreds of pulls then fit in memory."""
    return tuple(
        replace(file, lines=tuple(line for _, line in matching_lines([file], patterns)))
        if file.lines
        else file
        for file in with_quotes(files)
    )


@lru_cache(maxsize=64)
def _pattern_set(patterns: frozenset[str]) -> Any:
    options = re2.Options()
    options.max_mem = _MAX_MEMORY
    return pattern_set(patterns, options)
