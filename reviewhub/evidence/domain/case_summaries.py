"""A commit's test runs: how they went, and what passed on the base but no longer does."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from reviewhub.core.domain.diffs import FileChange, FileStatus
from reviewhub.core.domain.file_kinds import FileKind, kind_of
from reviewhub.evidence.domain.evidence import Case, CaseResult, SuiteReport
from reviewhub.evidence.domain.pull_evidence import (
    MAX_LISTED,
    Behaviour,
    Loss,
    Regression,
    Tests,
    excerpt,
)

_Name = tuple[str, str]

_SEVERITY = {CaseResult.PASSED: 0, CaseResult.SKIPPED: 1, CaseResult.FAILED: 2}
_LOSSES = {CaseResult.FAILED: Loss.FAILS, CaseResult.SKIPPED: Loss.SKIPPED}
# The cases that Go, jest and unittest invent for tests which they could not load.
_NOT_LOADED = re.compile(r"\[(build|setup) failed\]|Test suite failed to run|loader\._FailedTest")
# pytest's has no class, and is named for the module.
_MODULE = re.compile(r"([\w-]+\.)*(test\w*|\w+_test|conftest)|[\w-]+(\.[\w-]+)+")
_WORD = re.compile(r"[\w-]+")


def summarise_tests(
    runs: Sequence[SuiteReport], contract_of: Callable[[Case], str]
) -> Tests | None:
    own = tuple(case for run in runs for case in run.cases if not contract_of(case))
    if not own and all(run.cases for run in runs):
        return None
    counts = Counter(case.result for case in own)
    failures = dict.fromkeys(_label(case) for case in own if case.result is CaseResult.FAILED)
    return Tests(
        shortfall=SuiteReport(own).shortfall,
        passed=counts[CaseResult.PASSED],
        failed=counts[CaseResult.FAILED],
        skipped=counts[CaseResult.SKIPPED],
        failures=tuple(failures)[:MAX_LISTED],
        failed_names=len(failures),
    )


def summarise_behaviour(
    *,
    head: Sequence[SuiteReport],
    base: Sequence[SuiteReport],
    base_sha: str,
    files: Sequence[FileChange],
    contract_of: Callable[[Case], str],
) -> Behaviour | None:
    if not base:
        return None
    before, now = _worst(base), _worst(head)
    passed = {name: case for name, case in before.items() if case.result is CaseResult.PASSED}
    if not passed:
        return Behaviour(base_sha=base_sha, shortfall="No test passed on the base.")
    if not now:
        cause = "No test ran" if head else "No test report has arrived"
        return Behaviour(base_sha=base_sha, shortfall=f"{cause} for this commit.")

    lost = [
        (case, _LOSSES[now[name].result])
        for name, case in passed.items()
        if name in now and now[name].result in _LOSSES
    ]
    gone = [case for name, case in passed.items() if name not in now]
    shortfall = ""
    if gone and (cause := _why_unreported(head, base, now, before)):
        # If the pull deletes the test file, the test is certainly gone.
        removed = _removed_test_files(files)
        sure = [case for case in gone if removed.intersection(_WORD.findall(case.group))]
        if unsure := len(gone) - len(sure):
            tests = "1 test" if unsure == 1 else f"{unsure:,} tests"
            shortfall = f"{cause}, so there is no result for {tests} that passed on the base."
        gone = sure
    lost += [(case, Loss.GONE) for case in gone]
    named = [(case, loss, contract_of(case)) for case, loss in lost]
    named.sort(key=lambda each: (not each[2], list(Loss).index(each[1]), _label(each[0])))
    return Behaviour(
        shortfall=shortfall,
        base_sha=base_sha,
        compared=len(passed),
        count=len(named),
        regressions=tuple(
            Regression(test=_label(case), loss=loss, contract=contract)
            for case, loss, contract in named[:MAX_LISTED]
        ),
    )


def _worst(runs: Sequence[SuiteReport]) -> dict[_Name, Case]:
    """A failed attempt can be written as a passing case of the same name."""
    cases = (case for run in runs for case in run.cases)
    ranked = sorted(cases, key=lambda case: _SEVERITY[case.result])
    return {(case.group, case.name): case for case in ranked}


def _why_unreported(
    head: Sequence[SuiteReport],
    base: Sequence[SuiteReport],
    now: dict[_Name, Case],
    before: dict[_Name, Case],
) -> str:
    """Why a test that is in no report may still exist. Empty if it cannot."""
    if any(_is_load_failure(case) for name, case in now.items() if name not in before):
        return "Some tests could not be loaded"
    if sum(not run.cases for run in head) > sum(not run.cases for run in base):
        return "A test report is empty"
    if len(head) < len(base):
        return f"Only {len(head)} of the base's {len(base)} test reports came for this commit"
    for run in base:
        if run.cases and not any((case.group, case.name) in now for case in run.cases):
            return "Nothing like one of the base's test reports came for this commit"
    return ""


def _is_load_failure(case: Case) -> bool:
    is_module = not case.group and _MODULE.fullmatch(excerpt(case.name))
    return case.result is CaseResult.FAILED and bool(is_module or _NOT_LOADED.search(_label(case)))


def _removed_test_files(files: Sequence[FileChange]) -> set[str]:
    paths = (
        file.previous_path or file.path
        for file in files
        if file.status in (FileStatus.REMOVED, FileStatus.RENAMED)
    )
    tests = (PurePosixPath(path) for path in paths if kind_of(path) is FileKind.TEST)
    return {path.name.partition(".")[0] for path in tests}


def _label(case: Case) -> str:
    parts = dict.fromkeys(excerpt(part) for part in (case.group, case.name) if part)
    return "::".join(parts) or "(unnamed test)"
