"""Which cases in a test report belong to which contract."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from reviewhub.evidence.domain.evidence import Case, CaseResult

# pytest's "[3-a]", JUnit 5's "(int)[2]" and fast-check's " (with seed=42)".
_PARAMETERS = re.compile(r"\[|\(with seed=|(?<=\w)\(")
_WORST_FIRST = (CaseResult.FAILED, CaseResult.SKIPPED, CaseResult.PASSED)


def name_of(case: Case) -> str:
    """The name to offer: with its group, so that a namesake elsewhere cannot stand in for it."""
    name = _without_parameters(case.name)
    return f"{case.group}::{name}" if case.group else name


class NameIndex:
    """A name is a case's own, with or without its group and parameters; a final * is any ending."""

    def __init__(self, names: Iterable[str]) -> None:
        self._whole: dict[str, list[str]] = defaultdict(list)
        self._beginnings: list[tuple[str, str]] = []
        for name in dict.fromkeys(names):
            self._whole[_dotted(name)].append(name)
            if name.endswith("*"):
                self._beginnings.append((_dotted(name[:-1]), name))

    def names_for(self, case: Case) -> set[str]:
        own = {case.name, _without_parameters(case.name)}
        forms = {_dotted(form) for name in own for form in (name, f"{case.group}::{name}")}
        found = {name for form in forms for name in self._whole.get(form, ())}
        for beginning, name in self._beginnings:
            if any(form.startswith(beginning) for form in forms):
                found.add(name)
        return found


def worst_results(names: Iterable[str], cases: Iterable[Case]) -> dict[str, CaseResult]:
    """Over all parameters, shards and namesakes. A name that no case has is left out."""
    index = NameIndex(names)
    worst: dict[str, CaseResult] = {}
    for case in cases:
        for name in index.names_for(case):
            worst[name] = min(case.result, worst.get(name, case.result), key=_WORST_FIRST.index)
    return worst


def result_of(names: Sequence[str], results: Mapping[str, CaseResult]) -> CaseResult:
    """A missing test counts as skipped, so a contract cannot pass by losing its hardest one."""
    each = (results.get(name, CaseResult.SKIPPED) for name in names)
    return min(each, key=_WORST_FIRST.index, default=CaseResult.SKIPPED)


def _without_parameters(name: str) -> str:
    start = _PARAMETERS.search(name, 1)
    return name[: start.start()].rstrip() if start else name


def _dotted(name: str) -> str:
    """pytest prints tests/test_a.py::test_b, and reports it as tests.test_a and test_b."""
    return name.replace(".py::", "::").replace("::", ".").replace("/", ".")
