"""JUnit XML, in every dialect."""

from sys import intern
from xml.etree.ElementTree import Element

from reviewhub.evidence.domain.evidence import Case, CaseResult

ROOTS = ("testsuites", "testsuite")
_FAILURES = ("failure", "error")


class CaseReader:
    """Takes a report's elements as they close."""

    def __init__(self) -> None:
        self.cases: list[Case] = []
        self._loose_failures = 0

    def read(self, element: Element) -> None:
        if element.tag in _FAILURES:
            self._loose_failures += 1
        elif element.tag == "testcase":
            self._loose_failures -= sum(each.tag in _FAILURES for each in element.iter())
            self.cases.append(case_of(element))
        elif element.tag in ROOTS:
            # A suite that could not load, or whose set-up failed, has no case to hold its failure.
            failure = Case(element.get("name", ""), "Test suite failed to run", CaseResult.FAILED)
            self.cases += [failure] * self._loose_failures
            self._loose_failures = 0


def case_of(element: Element) -> Case:
    """The totals in a report's headers are often wrong, so its cases are counted."""
    return Case(intern(element.get("classname", "")), element.get("name", ""), _result(element))


def _result(case: Element) -> CaseResult:
    children = {child.tag for child in case}
    if children.intersection(_FAILURES) or case.get("status") in ("fail", "failed", "error"):
        return CaseResult.FAILED
    if "skipped" in children or case.get("status") in ("disabled", "skipped", "notrun"):
        return CaseResult.SKIPPED
    return CaseResult.PASSED
