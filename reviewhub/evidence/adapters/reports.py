"""Telling which kind of report a file is, and reading it."""

import posixpath
from itertools import chain
from typing import Any

from reviewhub.evidence.adapters import junit, mutation_json, mutation_xml, mutmut, sarif
from reviewhub.evidence.adapters.documents import (
    NotAReport,
    UnreadableReport,
    as_text,
    json_value,
    xml_elements,
)
from reviewhub.evidence.domain.evidence import CiReport, MutationReport, SuiteReport

LARGEST = 50 * 1024 * 1024
MAX_FILES = 500
_RECORDS = ("testcase", "mutation")
_EXPECTED = "It is not JUnit XML, SARIF or a known mutation report"


def read_report(content: bytes, *, name: str = "") -> CiReport:
    """Raises UnreadableReport. The name never decides the format."""
    if len(content) > LARGEST:
        raise UnreadableReport("It is over 50 MB.")
    opening = as_text(content[:4096]).lstrip()[:1]
    if opening == "<":
        return _from_xml(content)
    text = as_text(content)
    if opening == "{":
        return _from_object(json_value(text), name)
    if opening == "[":
        # Only at line feeds: JSON may hold other line separators inside a string.
        rows = (json_value(line) for line in text.split("\n") if line.strip())
        return mutation_json.read_cosmic_ray(rows)
    if report := mutmut.read_results(text):
        return report
    raise NotAReport(f"{_EXPECTED}.") if text.strip() else UnreadableReport("It is empty.")


def name_of(report: CiReport, *, sent_as: str) -> str:
    """curl sends no folders, and mutmut writes a `models.py.meta` for each `models.py`."""
    is_bare_meta = sent_as.endswith(".meta") and "/" not in sent_as
    if is_bare_meta and isinstance(report, MutationReport) and report.mutants:
        return posixpath.join(posixpath.dirname(report.mutants[0].path), sent_as)
    return sent_as


def _from_xml(content: bytes) -> CiReport:
    elements = xml_elements(content, whole=_RECORDS)
    root = next(elements)
    if root.tag == "mutations":
        return mutation_xml.read_pit(elements)
    if root.tag not in junit.ROOTS:
        raise NotAReport(f"{_EXPECTED}: its root element is <{root.tag[:50]}>.")
    reader = junit.CaseReader()
    # The root came as it opened, and closes last.
    for element in chain(elements, [root]):
        if mutation_xml.gives_itself_away(element):
            return mutation_xml.read_as_cases(xml_elements(content, whole=_RECORDS))
        reader.read(element)
    return SuiteReport(tuple(reader.cases))


def _from_object(document: dict[str, Any], name: str) -> CiReport:
    if "runs" in document:
        return sarif.read(document)
    if isinstance(document.get("files"), dict):
        return mutation_json.read_stryker(document)
    if "outcomes" in document:
        return mutation_json.read_cargo(document)
    if isinstance(stats := document.get("stats"), dict) and "killedCount" in stats:
        return mutation_json.read_infection(document)
    if isinstance(document.get("exit_code_by_key"), dict):
        return mutmut.read_meta(document, name)
    if "no_tests" in document:
        return mutmut.read_totals(document)
    raise NotAReport(f"{_EXPECTED}: it is JSON of another shape.")
