"""A rule's condition in plain words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from reviewhub.core.domain.file_kinds import FileKind
from reviewhub.policy.domain.risk_signals import RiskSignal
from reviewhub.policy.domain.rules import Condition

KIND_WORDS = {
    FileKind.SOURCE: "source code",
    FileKind.TEST: "tests",
    FileKind.MARKUP: "templates and styles",
    FileKind.CONFIG: "configuration",
    FileKind.CI: "CI files",
    FileKind.DEPENDENCIES: "dependency lists",
    FileKind.DOCS: "docs",
    FileKind.LOCK: "lock files",
    FileKind.GENERATED: "generated files",
    FileKind.OTHER: "media files",
}
SIGNAL_WORDS = {
    RiskSignal.CODE_WITH_TESTS: "changes code and adds to tests",
    RiskSignal.CODE_WITHOUT_TESTS: "changes code without adding to tests",
    RiskSignal.TESTS_DELETED: "deletes tests",
    RiskSignal.TESTS_SKIPPED: "skips tests",
    RiskSignal.ASSERTIONS_REMOVED: "removes assertions",
    RiskSignal.THRESHOLD_EDITED: "edits a quality threshold",
    RiskSignal.DEPENDENCY_ADDED: "adds a dependency",
    RiskSignal.USER_FACING: "changes user-facing files",
    RiskSignal.NEW_FLOW: "adds a user-facing flow",
    RiskSignal.NO_TICKET: "has no ticket",
    RiskSignal.VAGUE_REQUEST: "has a vague request",
    RiskSignal.FIX: "is titled as a fix",
    RiskSignal.SECRET_LITERAL: "writes out a secret",
    RiskSignal.SECRETS: "handles secrets or tokens",
    RiskSignal.PERMISSIONS: "adds, changes or removes a permission check",
    RiskSignal.MONEY: "works out or moves money",
    RiskSignal.RAW_SQL: "adds raw SQL",
    RiskSignal.RAW_HTML: "adds unescaped HTML",
    RiskSignal.SHELL_CALL: "runs another program",
    RiskSignal.DELETES_DATA: "deletes data",
    RiskSignal.SWALLOWED_ERROR: "swallows an error",
    RiskSignal.TIME_ZONES: "handles time zones",
    RiskSignal.ROUTES: "changes a route",
    RiskSignal.FLAGS: "changes a command-line or feature flag",
    RiskSignal.UNREAD_LINES: "has changed lines that could not be read",
    RiskSignal.TESTS_FAILED: "has a failed test in its reports",
    RiskSignal.MUTANTS_SURVIVED: "has surviving mutants on changed lines",
    RiskSignal.ANALYSIS_ERRORS: "has static analysis errors on changed lines",
    RiskSignal.CONTRACT_FAILED: "fails a contract",
    RiskSignal.CONTRACT_EDITED: "has an edited contract that needs signing",
    RiskSignal.UNGUARDED_PATH: "touches a critical path with no passing contract",
    RiskSignal.BEHAVIOUR_LOST: "loses a test that passed on the base",
    RiskSignal.SELF_TEST_FAILED: "failed the agent's self-test",
    RiskSignal.NO_SELF_TEST: "has no self-test",
}
_MAX_LISTED = 4


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    # A path, label or the like, as the admin wrote it.
    is_typed: bool = False


Words = list[Piece]


def in_words(when: Condition) -> Words:
    """A sentence that starts with "The pull". Long lists are cut short."""
    clauses = _clauses(when)
    words = _joined(clauses, " and ")
    if len(clauses) == 1 and words[0] == Piece("("):
        words = words[1:-1]
    return [Piece("The pull "), *words, Piece(".")]


def _clauses(when: Condition) -> list[Words]:
    clauses = [*_files(when), *_context(when)]
    if when.signals:
        clauses.append([Piece(_either(SIGNAL_WORDS[signal] for signal in when.signals))])
    if when.mutation_below is not None:
        clauses.append([Piece(f"has a mutation score below {when.mutation_below:g}%")])
    for inner in when.all_of:
        clauses += _clauses(inner)
    if when.any_of:
        opening = [Piece("either ")] if len(when.any_of) > 1 else []
        options = _joined(map(_as_one, when.any_of), " or ")
        clauses.append(_bracketed(opening + options) if opening else options)
    clauses += ([Piece("is not one that "), *_as_one(inner)] for inner in when.none_of)
    return clauses


def _as_one(when: Condition) -> Words:
    clauses = _clauses(when)
    words = _joined(clauses, " and ")
    return _bracketed(words) if len(clauses) > 1 else words


def _files(when: Condition) -> Iterator[Words]:
    sizes = (
        _size(when.min_lines, when.max_lines, "line"),
        _size(when.min_files, when.max_files, "file"),
    )
    size = " in ".join(filter(None, sizes))
    kinds = _either(KIND_WORDS[kind] for kind in when.kinds)
    if not (size or kinds or when.paths or when.except_kinds):
        return
    words = [Piece("changes " + (" of ".join(filter(None, (size, kinds))) or "files"))]
    if wanted := [path for path in when.paths if not path.startswith(("!", "#"))]:
        words += [Piece(" matching "), *_typed(wanted)]
    if unwanted := [path[1:] for path in when.paths if path.startswith("!")]:
        words += [Piece(" but not "), *_typed(unwanted)]
    if when.except_kinds:
        words.append(Piece(f" (not counting {_either(KIND_WORDS[k] for k in when.except_kinds)})"))
    yield words


def _size(least: int | None, most: int | None, unit: str) -> str:
    if most is None:
        return "" if least is None else f"at least {least} {unit}{'s' * (least != 1)}"
    if least is None:
        return f"at most {most} {unit}{'s' * (most != 1)}"
    return f"{least} to {most} {unit}s"


def _context(when: Condition) -> Iterator[Words]:
    is_any_agent = "*" in when.agents
    if is_any_agent:
        yield [Piece("is by any agent")]
    for verb, entries in (
        ("is by ", () if is_any_agent else when.agents),
        ("is labelled ", when.labels),
        ("is in ", when.repositories),
        ("mentions ", when.phrases),
        ("adds or removes a line matching ", when.changed_lines),
    ):
        if entries:
            yield [Piece(verb), *_typed(entries)]


def _typed(entries: Sequence[str]) -> Words:
    listed = [[Piece(entry, is_typed=True)] for entry in entries]
    if len(listed) > _MAX_LISTED:
        listed[_MAX_LISTED - 1 :] = [[Piece(f"{len(listed) - _MAX_LISTED + 1} more")]]
    *rest, last = listed
    return [*_joined(rest, ", "), Piece(" or "), *last] if rest else last


def _either(options: Iterable[str]) -> str:
    listed = list(options)
    return " or ".join(filter(None, (", ".join(listed[:-1]), *listed[-1:])))


def _joined(parts: Iterable[Words], joint: str) -> Words:
    return [piece for part in parts for piece in (Piece(joint), *part)][1:]


def _bracketed(words: Words) -> Words:
    return [Piece("("), *words, Piece(")")]
