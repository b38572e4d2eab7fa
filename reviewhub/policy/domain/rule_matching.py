"""Whether a rule's condition holds of a change."""

import re
from functools import lru_cache

from reviewhub.core.domain.file_kinds import kind_of, path_matcher
from reviewhub.policy.domain.change import Change, Files, Shape, lines_in
from reviewhub.policy.domain.risk_signals import find_signal
from reviewhub.policy.domain.rules import Condition


def match(when: Condition, shape: Shape, agent: str | None) -> Files | None:
    """The files that make the condition hold (perhaps none), or None if it does not."""
    shown: Files = ()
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
    nested = _nested(when, shape, agent)
    return None if nested is None else shown + nested


def names_repository(name: str, repository: str) -> bool:
    """Whether `name`, as [HOST/]PATH, names `repository`, given as HOST/PATH."""
    repository = repository.lower()
    return name.lower() in (repository, repository.partition("/")[2])


def _nested(when: Condition, shape: Shape, agent: str | None) -> Files | None:
    shown: Files = ()
    for inner in when.all_of:
        if (found := match(inner, shape, agent)) is None:
            return None
        shown += found
    if when.any_of:
        if (found := _either([match(inner, shape, agent) for inner in when.any_of])) is None:
            return None
        shown += found
    for inner in when.none_of:
        if match(inner, shape, agent) is not None:
            return None
    return shown


def _either(results: list[Files | None]) -> Files | None:
    held = [files for files in results if files is not None]
    return sum(held, ()) if held else None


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
