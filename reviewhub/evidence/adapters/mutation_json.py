"""Mutation reports of Stryker, Infection, cargo-mutants and cosmic-ray."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from reviewhub.evidence.adapters.documents import (
    UnreadableReport,
    at,
    line_number,
    list_at,
    text_at,
)
from reviewhub.evidence.domain.evidence import Mutant, MutantStatus, MutationReport

_LARGEST_COUNT = 10**9
_STRYKER = {
    "Killed": MutantStatus.KILLED,
    "Timeout": MutantStatus.TIMEOUT,
    "Survived": MutantStatus.SURVIVED,
    "NoCoverage": MutantStatus.NO_COVERAGE,
    "Ignored": MutantStatus.IGNORED,
    "Skipped": MutantStatus.IGNORED,
    "Pending": MutantStatus.NOT_RUN,
}
_CARGO = {
    "CaughtMutant": MutantStatus.KILLED,
    "Timeout": MutantStatus.TIMEOUT,
    "MissedMutant": MutantStatus.SURVIVED,
}
_INFECTION_TOTALS = {
    "killedCount": MutantStatus.KILLED,
    "killedByStaticAnalysisCount": MutantStatus.KILLED,
    "timeOutCount": MutantStatus.TIMEOUT,
    "escapedCount": MutantStatus.SURVIVED,
    "notCoveredCount": MutantStatus.NO_COVERAGE,
    "errorCount": MutantStatus.INVALID,
    "syntaxErrorCount": MutantStatus.INVALID,
    "ignoredCount": MutantStatus.IGNORED,
    "skippedCount": MutantStatus.IGNORED,
}
_INFECTION_LISTS = {
    "killed": MutantStatus.KILLED,
    "timeouted": MutantStatus.TIMEOUT,
    "escaped": MutantStatus.SURVIVED,
    "uncovered": MutantStatus.NO_COVERAGE,
}


def read_stryker(document: dict[str, Any]) -> MutationReport:
    return MutationReport.of(
        [
            Mutant(
                _STRYKER.get(text_at(mutant, "status"), MutantStatus.INVALID),
                path,
                line_number(at(mutant, "location", "start", "line")),
            )
            for key, file in document["files"].items()
            for path in [key.replace("\\", "/")]
            for mutant in list_at(file, "mutants")
        ]
    )


def read_cargo(document: dict[str, Any]) -> MutationReport:
    """It rewrites the file after each mutant. Older versions have no `end_time` at all."""
    outcomes = list_at(document, "outcomes")
    mutants = [
        Mutant(
            _CARGO.get(text_at(outcome, "summary"), MutantStatus.INVALID),
            text_at(outcome, "scenario", "Mutant", "file"),
            line_number(at(outcome, "scenario", "Mutant", "span", "start", "line")),
        )
        for outcome in outcomes
        if at(outcome, "scenario") != "Baseline"
    ]
    baselines = (each for each in outcomes if at(each, "scenario") == "Baseline")
    has_failed = any(at(each, "summary") in ("Failure", "Timeout") for each in baselines)
    has_no_end = document.get("end_time", "") is None
    return replace(MutationReport.of(mutants), is_cut_short=has_failed or has_no_end)


def read_infection(document: dict[str, Any]) -> MutationReport:
    """Counted from its totals, since it may leave a list empty."""
    mutants = (
        Mutant(
            fate,
            text_at(each, "mutator", "originalFilePath"),
            line_number(at(each, "mutator", "originalStartLine")),
        )
        for key, fate in _INFECTION_LISTS.items()
        for each in list_at(document, key)
    )
    return MutationReport(totals(document["stats"], _INFECTION_TOTALS), tuple(mutants))


def read_cosmic_ray(rows: Iterable[Any]) -> MutationReport:
    mutants = []
    for row in rows:
        if not isinstance(mutation := at(row, 0, "mutations", 0), dict):
            raise UnreadableReport("It holds JSON lists, but not those of `cosmic-ray dump`.")
        line = line_number(at(mutation, "start_pos", 0))
        mutants.append(Mutant(_cosmic_ray_fate(at(row, 1)), text_at(mutation, "module_path"), line))
    return MutationReport.of(mutants)


def totals(stats: Mapping[str, Any], fates: Mapping[str, MutantStatus]) -> Counter[MutantStatus]:
    counts: Counter[MutantStatus] = Counter()
    for key, fate in fates.items():
        count = stats.get(key, 0)
        if type(count) is not int or not 0 <= count <= _LARGEST_COUNT:
            raise UnreadableReport(f"Its {key!r} is not a count.")
        counts[fate] += count
    return counts


def _cosmic_ray_fate(result: Any) -> MutantStatus:
    if result is None:
        return MutantStatus.NOT_RUN
    if at(result, "worker_outcome") == "skipped":
        return MutantStatus.IGNORED
    if at(result, "test_outcome") == "killed":
        return MutantStatus.TIMEOUT if at(result, "output") == "timeout" else MutantStatus.KILLED
    return (
        MutantStatus.SURVIVED if at(result, "test_outcome") == "survived" else MutantStatus.INVALID
    )
