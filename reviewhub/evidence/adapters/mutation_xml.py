"""Mutation reports in XML: PIT's, and the two that pass for JUnit."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from reviewhub.evidence.adapters.documents import line_number
from reviewhub.evidence.domain.evidence import Mutant, MutantStatus, MutationReport

_PIT = {
    "KILLED": MutantStatus.KILLED,
    "TIMED_OUT": MutantStatus.TIMEOUT,
    "SURVIVED": MutantStatus.SURVIVED,
    "NO_COVERAGE": MutantStatus.NO_COVERAGE,
    "NOT_STARTED": MutantStatus.NOT_RUN,
    "STARTED": MutantStatus.NOT_RUN,
}


def read_pit(elements: Iterable[Element]) -> MutationReport:
    return MutationReport.of([_pit_mutant(each) for each in elements if each.tag == "mutation"])


def gives_itself_away(element: Element) -> bool:
    """Whether a JUnit-shaped report is really from mutmut 2 or cr-xml."""
    if element.tag == "testcase":
        return element.find("mutation") is not None
    return element.tag == "testsuite" and element.get("name") == "mutmut"


def read_as_cases(elements: Iterable[Element]) -> MutationReport:
    """mutmut 2 and cr-xml write a survivor as a failed test."""
    mutants = []
    for case in (each for each in elements if each.tag == "testcase"):
        place = next(case.iter("mutation"), case)
        mutants.append(Mutant(_fate(case), place.get("file", ""), line_number(place.get("line"))))
    return MutationReport.of(mutants)


def _pit_mutant(mutation: Element) -> Mutant:
    # The file is a bare name; its folders are those of the class's package.
    *package, _ = mutation.findtext("mutatedClass", "").strip().split(".")
    return Mutant(
        _PIT.get(mutation.get("status", ""), MutantStatus.INVALID),
        "/".join([*package, mutation.findtext("sourceFile", "").strip()]),
        line_number(mutation.findtext("lineNumber")),
    )


def _fate(case: Element) -> MutantStatus:
    if case.find("failure") is not None:
        return MutantStatus.SURVIVED
    if (error := case.find("error")) is not None:
        return MutantStatus.TIMEOUT if error.get("type") == "timeout" else MutantStatus.INVALID
    return MutantStatus.KILLED if case.find("skipped") is None else MutantStatus.IGNORED
