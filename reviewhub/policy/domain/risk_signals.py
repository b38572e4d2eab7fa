"""The built-in signals that a rule can name."""

import re
from collections.abc import Callable
from enum import StrEnum

from reviewhub.core.domain.diffs import FileChange, FileStatus
from reviewhub.core.domain.file_kinds import PRODUCT_CODE, FileKind, is_test_code, is_user_facing
from reviewhub.core.domain.line_marks import Mark
from reviewhub.core.domain.line_signs import Topic
from reviewhub.core.domain.line_topics import is_scanned
from reviewhub.evidence.domain.pull_evidence import ContractState, PullEvidence, SelfTestResult
from reviewhub.policy.domain.change import Files, Found, Shape
from reviewhub.policy.domain.file_history import is_fix


class RiskSignal(StrEnum):
    CODE_WITH_TESTS = "code_with_tests"
    CODE_WITHOUT_TESTS = "code_without_tests"
    TESTS_DELETED = "tests_deleted"
    TESTS_SKIPPED = "tests_skipped"
    ASSERTIONS_REMOVED = "assertions_removed"
    THRESHOLD_EDITED = "threshold_edited"
    DEPENDENCY_ADDED = "dependency_added"
    USER_FACING = "user_facing"
    NEW_FLOW = "new_flow"
    NO_TICKET = "no_ticket"
    VAGUE_REQUEST = "vague_request"
    FIX = "fix"
    SECRET_LITERAL = Topic.SECRET_LITERAL.value
    SECRETS = Topic.SECRETS.value
    PERMISSIONS = Topic.PERMISSIONS.value
    MONEY = Topic.MONEY.value
    RAW_SQL = Topic.RAW_SQL.value
    RAW_HTML = Topic.RAW_HTML.value
    SHELL_CALL = Topic.SHELL_CALL.value
    DELETES_DATA = Topic.DELETES_DATA.value
    SWALLOWED_ERROR = Topic.SWALLOWED_ERROR.value
    TIME_ZONES = Topic.TIME_ZONES.value
    ROUTES = Topic.ROUTES.value
    FLAGS = Topic.FLAGS.value
    UNREAD_LINES = "unread_lines"
    TESTS_FAILED = "tests_failed"
    MUTANTS_SURVIVED = "mutants_survived"
    ANALYSIS_ERRORS = "analysis_errors"
    CONTRACT_FAILED = "contract_failed"
    CONTRACT_EDITED = "contract_edited"
    UNGUARDED_PATH = "unguarded_path"
    BEHAVIOUR_LOST = "behaviour_lost"
    SELF_TEST_FAILED = "self_test_failed"
    NO_SELF_TEST = "no_self_test"


_FLOW_LINES = 150
_FLOW_USER_FACING_LINES = 50
_CLEAR_REQUEST_WORDS = 25
# Scripts that put no spaces between words, each with about the length of a word.
_UNSPACED_WORD = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,5}"
)
_CRITERIA = re.compile(
    r"acceptance( criteria|:)|^ *[-*] \[[ x]\]|^ *(then|expected)\b", re.I | re.M
)
_SKIP_TITLE = re.compile(r"\b(skip|disabl|xfail|quarantin)\w*\b.{0,60}\b(test|spec)", re.I)


def find_signal(signal: RiskSignal, shape: Shape) -> Found | None:
    """What shows the signal (nothing, if it is about the whole change); None if it is absent."""
    if signal in _OF_LINES:
        return shape.quotes.get(signal)
    if signal in _OF_EVIDENCE:
        return () if _OF_EVIDENCE[signal](shape.change.evidence) else None
    if signal in _OF_CHANGE:
        return () if _OF_CHANGE[signal](shape) else None
    return _OF_FILES[signal](shape) or None


def _marked(shape: Shape, mark: Mark) -> Files:
    return tuple(file for file in shape.written if mark in file.marks)


def _is_unread(file: FileChange) -> bool:
    return not file.digest and not file.marks


def _unread_tests(shape: Shape) -> Files:
    tests = shape.of_kind(FileKind.TEST)
    return tuple(file for file in tests if _is_unread(file) and is_test_code(file.path))


def _tests_deleted(shape: Shape) -> Files:
    gone = [
        file
        for file in shape.change.files
        if Mark.TESTS_REMOVED in file.marks or _left_the_suite(file)
    ]
    # With only counts to go by, a test file that loses twice what it gains has lost tests.
    shrunk = (file for file in _unread_tests(shape) if file.deletions > 2 * file.additions)
    return tuple(dict.fromkeys([*gone, *shrunk]))


def _left_the_suite(file: FileChange) -> bool:
    if file.status is FileStatus.REMOVED:
        return is_test_code(file.path)
    if not file.previous_path:
        return False
    return is_test_code(file.previous_path) and not is_test_code(file.path)


def _tests_skipped(shape: Shape) -> Files:
    marked = _marked(shape, Mark.TESTS_SKIPPED)
    if shape.of_kind(FileKind.TEST) and _SKIP_TITLE.search(shape.change.title):
        return marked + _unread_tests(shape)
    return marked


def _dependency_added(shape: Shape) -> Files:
    return tuple(
        file
        for file in shape.of_kind(FileKind.DEPENDENCIES)
        if Mark.DEPENDENCY_ADDED in file.marks
        or (_is_unread(file) and file.additions > file.deletions)
    )


def _unread_lines(shape: Shape) -> Files:
    return tuple(file for file in shape.written if file.lines_cut_short and is_scanned(file))


def _new_flow(shape: Shape) -> Files:
    """Files that are new, or that gain ten lines for each that they lose, hold something new."""
    grown = [f for f in shape.of_kind(*PRODUCT_CODE) if f.additions >= 10 * f.deletions]
    seen = tuple(file for file in grown if is_user_facing(file.path))
    is_flow = (
        sum(file.additions for file in grown) >= _FLOW_LINES
        and sum(file.additions for file in seen) >= _FLOW_USER_FACING_LINES
    )
    return seen if is_flow else ()


def _has_source(shape: Shape) -> bool:
    return bool(shape.of_kind(*PRODUCT_CODE))


def _adds_to_tests(shape: Shape) -> bool:
    return any(file.additions for file in shape.of_kind(FileKind.TEST))


def _is_vague(shape: Shape) -> bool:
    """Only the ticket counts: the pull's description is the agent's own account."""
    ticket = shape.change.ticket
    spaced = _UNSPACED_WORD.sub(r"\g<0> ", ticket, count=_CLEAR_REQUEST_WORDS)
    is_short = len(spaced.split(maxsplit=_CLEAR_REQUEST_WORDS)) < _CLEAR_REQUEST_WORDS
    return is_short and not _CRITERIA.search(ticket)


def _has_contract(evidence: PullEvidence, state: ContractState) -> bool:
    contracts = evidence.contracts
    return contracts is not None and any(each.state is state for each in contracts.results)


_OF_LINES = frozenset(map(RiskSignal, Topic))
_OF_EVIDENCE: dict[RiskSignal, Callable[[PullEvidence], object]] = {
    RiskSignal.TESTS_FAILED: lambda known: known.tests and known.tests.failed,
    RiskSignal.MUTANTS_SURVIVED: lambda known: known.mutation and known.mutation.survivors,
    RiskSignal.ANALYSIS_ERRORS: lambda known: known.analysis and known.analysis.errors,
    RiskSignal.CONTRACT_FAILED: lambda known: _has_contract(known, ContractState.FAILED),
    RiskSignal.CONTRACT_EDITED: lambda known: _has_contract(known, ContractState.UNSIGNED),
    RiskSignal.UNGUARDED_PATH: lambda known: known.contracts and known.contracts.unguarded,
    RiskSignal.BEHAVIOUR_LOST: lambda known: known.behaviour and known.behaviour.count,
    RiskSignal.SELF_TEST_FAILED: lambda known: known.self_test is SelfTestResult.FAILED,
    RiskSignal.NO_SELF_TEST: lambda known: known.self_test is None,
}
_OF_CHANGE: dict[RiskSignal, Callable[[Shape], bool]] = {
    RiskSignal.CODE_WITH_TESTS: lambda shape: _has_source(shape) and _adds_to_tests(shape),
    RiskSignal.CODE_WITHOUT_TESTS: lambda shape: _has_source(shape) and not _adds_to_tests(shape),
    RiskSignal.NO_TICKET: lambda shape: not shape.change.ticket.strip(),
    RiskSignal.VAGUE_REQUEST: _is_vague,
    RiskSignal.FIX: lambda shape: is_fix(shape.change.title),
}
_OF_FILES: dict[RiskSignal, Callable[[Shape], Files]] = {
    RiskSignal.TESTS_DELETED: _tests_deleted,
    RiskSignal.TESTS_SKIPPED: _tests_skipped,
    RiskSignal.ASSERTIONS_REMOVED: lambda shape: _marked(shape, Mark.ASSERTIONS_REMOVED),
    RiskSignal.THRESHOLD_EDITED: lambda shape: _marked(shape, Mark.THRESHOLD_EDITED),
    RiskSignal.DEPENDENCY_ADDED: _dependency_added,
    RiskSignal.UNREAD_LINES: _unread_lines,
    RiskSignal.NEW_FLOW: _new_flow,
    RiskSignal.USER_FACING: lambda shape: tuple(f for f in shape.written if is_user_facing(f.path)),
}
