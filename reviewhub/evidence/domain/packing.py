"""A report as it is stored: what was understood of it, as compressed JSON lines."""

import gzip
import json
from collections.abc import Container, Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import chain, count, islice
from sys import intern

from reviewhub.evidence.domain.evidence import (
    AnalysisReport,
    Case,
    CaseResult,
    CiReport,
    Level,
    Mutant,
    MutantStatus,
    MutationReport,
    Remark,
    ReportKind,
    SuiteReport,
    kind_of,
)

# Written and read a line at a time, so that a large report is never held twice.
_ROWS_A_LINE = 2000
_LONGEST_TEXT = 2000
# Tells apart reports of one name, since curl sends no folders and a matrix no job names.
_COPY = " #"


@dataclass(frozen=True, slots=True)
class PackedReport:
    name: str
    kind: ReportKind
    figures: dict[str, float | None]
    shortfall: str
    content: bytes


def name_as_sent(name: str) -> str:
    stem, _, number = name.rpartition(_COPY)
    return stem if stem and number.isdigit() else name


def free_name(name: str, taken: Container[str]) -> str:
    stem = name_as_sent(name)
    names = chain([stem], (f"{stem}{_COPY}{number}" for number in count(2)))
    return next(each for each in names if each not in taken)


def pack(name: str, report: CiReport) -> PackedReport:
    packed, rows = BytesIO(), _rows(report)
    with gzip.open(packed, "wt", compresslevel=3, encoding="ascii") as lines:
        print(json.dumps(_heading(report)), file=lines)
        while some := list(islice(rows, _ROWS_A_LINE)):
            print(json.dumps(some), file=lines)
    kind = kind_of(report)
    return PackedReport(name, kind, report.figures(), report.shortfall, packed.getvalue())


def unpack(kind: ReportKind, content: bytes) -> CiReport:
    with gzip.open(BytesIO(content), "rt", encoding="ascii") as lines:
        heading = json.loads(next(lines))
        rows = (row for line in lines for row in json.loads(line))
        if kind is ReportKind.TESTS:
            cases = (Case(intern(group), name, CaseResult(result)) for group, name, result in rows)
            return SuiteReport(tuple(cases))
        if kind is ReportKind.MUTATION:
            counts = {MutantStatus(fate): total for fate, total in heading["counts"].items()}
            mutants = (Mutant(MutantStatus(fate), intern(path), line) for fate, path, line in rows)
            return MutationReport(counts, tuple(mutants), heading.get("is_cut_short", False))
        remarks = (
            Remark(Level(level), intern(rule), message, intern(path), line)
            for level, rule, message, path, line in rows
        )
        return AnalysisReport(tuple(remarks), heading["has_finished"])


def _heading(report: CiReport) -> dict[str, object]:
    if isinstance(report, MutationReport):
        return {"counts": dict(report.counts), "is_cut_short": report.is_cut_short}
    return {"has_finished": report.has_finished} if isinstance(report, AnalysisReport) else {}


def _rows(report: CiReport) -> Iterator[tuple[object, ...]]:
    if isinstance(report, SuiteReport):
        return ((_fit(each.group), _fit(each.name), each.result) for each in report.cases)
    if isinstance(report, MutationReport):
        return ((each.fate, _fit(each.path), each.line) for each in report.mutants)
    return (
        (each.level, _fit(each.rule), _fit(each.message), _fit(each.path), each.line)
        for each in report.remarks
    )


def _fit(text: str) -> str:
    # Some of it ends up in columns, and PostgreSQL can store neither NUL nor a lone surrogate.
    return text[:_LONGEST_TEXT].replace("\0", "").encode(errors="replace").decode()
