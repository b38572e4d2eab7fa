"""Tool-independent value types for CI reports."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum


class ReportKind(StrEnum):
    TESTS = "tests"
    MUTATION = "mutation"
    ANALYSIS = "analysis"


class CaseResult(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


class MutantStatus(StrEnum):
    KILLED = "killed"
    TIMEOUT = "timeout"
    SURVIVED = "survived"
    NO_COVERAGE = "no_coverage"
    INVALID = "invalid"
    IGNORED = "ignored"
    # Counted as ignored, and a sign that the run did not finish.
    NOT_RUN = "not_run"


class Level(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True, slots=True)
class Case:
    # The two together need not be unique.
    group: str
    name: str
    result: CaseResult


@dataclass(frozen=True, slots=True)
class Mutant:
    fate: MutantStatus
    # As the tool gave it: perhaps absolute, perhaps only the path's end, perhaps empty.
    path: str = ""
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Remark:
    level: Level
    rule: str
    message: str
    path: str = ""
    line: int | None = None


@dataclass(frozen=True, slots=True)
class SuiteReport:
    cases: tuple[Case, ...]

    def figures(self) -> dict[str, float | None]:
        counts = Counter(case.result for case in self.cases)
        return {"tests": len(self.cases), **{each.value: counts[each] for each in CaseResult}}

    @property
    def shortfall(self) -> str:
        """Why the report does not count as evidence; empty if it does."""
        has_run = any(case.result is not CaseResult.SKIPPED for case in self.cases)
        return "" if has_run else "No test ran."


@dataclass(frozen=True, slots=True)
class MutationReport:
    # Apart from the list, since some tools give totals alone.
    counts: Mapping[MutantStatus, int]
    mutants: tuple[Mutant, ...] = ()
    # For a tool that does not list the mutants that it never reached.
    is_cut_short: bool = False

    @classmethod
    def of(cls, mutants: list[Mutant]) -> "MutationReport":
        return cls(Counter(mutant.fate for mutant in mutants), tuple(mutants))

    @property
    def score(self) -> float | None:
        """Always computed here: the pull's author controls a report's own score."""
        detected = self._count(MutantStatus.KILLED, MutantStatus.TIMEOUT)
        scored = detected + self._count(MutantStatus.SURVIVED, MutantStatus.NO_COVERAGE)
        return round(detected / scored, 6) if scored else None

    def figures(self) -> dict[str, float | None]:
        counts = {
            fate.value: self._count(fate)
            for fate in MutantStatus
            if fate is not MutantStatus.NOT_RUN
        }
        return {
            **counts,
            "ignored": self._count(MutantStatus.IGNORED, MutantStatus.NOT_RUN),
            "score": self.score,
        }

    @property
    def shortfall(self) -> str:
        if self.is_cut_short or self._count(MutantStatus.NOT_RUN):
            return "The mutation run did not finish."
        return "No mutant was tried." if self.score is None else ""

    def _count(self, *fates: MutantStatus) -> int:
        return sum(self.counts.get(fate, 0) for fate in fates)


@dataclass(frozen=True, slots=True)
class AnalysisReport:
    remarks: tuple[Remark, ...]
    has_finished: bool

    def figures(self) -> dict[str, float | None]:
        counts = Counter(remark.level for remark in self.remarks)
        return {level.value: counts[level] for level in Level}

    @property
    def shortfall(self) -> str:
        if not self.has_finished:
            return "The analyser failed, or did not run."
        if any(each.level is Level.ERROR and not each.path for each in self.remarks):
            return "An error names no file, so it may or may not be in the change."
        return ""


CiReport = SuiteReport | MutationReport | AnalysisReport


def kind_of(report: CiReport) -> ReportKind:
    if isinstance(report, SuiteReport):
        return ReportKind.TESTS
    return ReportKind.MUTATION if isinstance(report, MutationReport) else ReportKind.ANALYSIS
