"""Whether a rule's condition holds of a change."""

import re
from functools import lru_cache

from reviewhub.core.domain.file_kinds import FileKind, kind_of, path_matcher
from reviewhub.core.domain.line_topics import quote
from reviewhub.policy.domain.change import Change, Files, Found, Shape, lines_in
from reviewhub.policy.domain.line_patterns import fresh_matches
from reviewhub.policy.domain.risk_signals import find_signal
from reviewhub.policy.domain.rules import Condition


def match(when: Condition, shape: Shape, agent: str | None, *, doubt_holds: bool) -> Found | None:
    """The files and lines that make the condition hold (perhaps none), or None if it does not.

    `doubt_holds` says whether lines that could not be read are taken to match a pattern.
    """
    shown: Found = ()
    sized = shape.written
    if when.paths or when.kinds or when.except_kinds:
        shown = sized = _picked(when, shape)
        if not shown:
            return None
    if when.signals:
        signalled = _either([find_signal(signal, shape) for signal in when.signals])
        if signalled is None:
            return None
        shown += signalled
    if not (_size_fits(when, sized) and _context_fits(when, shape.change, agent)):
        return None
    if when.changed_lines:
        if not (lines := _lines(when, sized, doubt_holds=doubt_holds)):
            return None
        shown = lines + shown
    nested = _nested(when, shape, agent, doubt_holds=doubt_holds)
    return None if nested is None else shown + nested


def names_repository(name: str, repository: str) -> bool:
    """Whether `name`, as [HOST/]PATH, names `repository`, given as HOST/PATH."""
    repository = repository.lower()
    return name.lower() in (repository, repository.partition("/")[2])


def _nested(when: Condition, shape: Shape, agent: str | None, *, doubt_holds: bool) -> Found | None:
    shown: Found = ()
    for inner in when.all_of:
        if (found := match(inner, shape, agent, doubt_holds=doubt_holds)) is None:
            return None
        shown += found
    if when.any_of:
        results = [match(inner, shape, agent, doubt_holds=doubt_holds) for inner in when.any_of]
        if (found := _either(results)) is None:
            return None
        shown += found
    for inner in when.none_of:
        if match(inner, shape, agent, doubt_holds=not doubt_holds) is not None:
            return None
    return shown


def _either(results: list[Found | None]) -> Found | None:
    held = [found for found in results if found is not None]
    return sum(held, ()) if held else None


def _lines(when: Condition, files: Files, *, doubt_holds: bool) -> Found:
    """One line from each file that has a match."""
    if not (when.paths or when.kinds or when.except_kinds):
        files = tuple(f for f in files if kind_of(f.path) not in (FileKind.DOCS, FileKind.TEST))
    matches = fresh_matches(files, when.changed_lines)
    # The last one stays, which is each file's first added line if it has any.
    firsts = dict(sorted(matches, key=lambda each: (each[1].is_added, -each[1].number)))
    quotes = tuple(quote(files[index].path, firsts[index]) for index in sorted(firsts))
    return quotes or tuple(file for file in files if doubt_holds and file.lines_cut_short)


def _picked(when: Condition, shape: Shape) -> Files:
    matches = path_matcher(when.paths) if when.paths else None

    def fits(path: str) -> bool:
        if matches and not matches(path):
            return False
        kind = kind_of(path)
        return (not when.kinds or kind in when.kinds) and kind not in when.except_kinds

    # Lock files, generated files and pure renames count only for a rule that asks for them.
    candidates = shape.change.files if when.paths or when.kinds else shape.written
    return tuple(
        file
        for file in candidates
        if fits(file.path) or (file.previous_path and fits(file.previous_path))
    )


def _size_fits(when: Condition, files: Files) -> bool:
    return (
        (when.min_files is None or len(files) >= when.min_files)
        and (when.max_files is None or len(files) <= when.max_files)
        and (when.min_lines is None or lines_in(files) >= when.min_lines)
        and (when.max_lines is None or lines_in(files) <= when.max_lines)
    )


def _context_fits(when: Condition, change: Change, agent: str | None) -> bool:
    if when.mutation_below is not None:
        mutation = change.evidence.mutation
        if mutation is None or mutation.percent is None or mutation.percent >= when.mutation_below:
            return False
    if when.labels and _lowered(when.labels).isdisjoint(_lowered(change.labels)):
        return False
    if when.agents and not (agent and _lowered(when.agents) & {"*", agent.lower()}):
        return False
    if when.repositories and not any(
        names_repository(name, change.repository) for name in when.repositories
    ):
        return False
    return not when.phrases or any(
        _phrase_pattern(when.phrases).search(text)
        for text in (change.title, change.body, change.ticket)
    )


def _lowered(names: tuple[str, ...]) -> set[str]:
    return {name.lower() for name in names}


@lru_cache(maxsize=256)
def _phrase_pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    spelled = (r"\s+".join(map(re.escape, phrase.split())) for phrase in phrases)
    # Only Latin letters bound a word, since some scripts put no spaces between words.
    return re.compile(rf"(?<![a-z0-9])({'|'.join(spelled)})(?![a-z0-9])", re.IGNORECASE)
