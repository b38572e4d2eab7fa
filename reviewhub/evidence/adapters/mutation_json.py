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
from reviewhub.evidence.domain.evidence import Fate, Mutant, MutationReport

_LARGEST_COUNT = 10**9
_STRYKER = {
    "Killed": Fate.KILLED,
    "Timeout": Fate.TIMEOUT,
    "Survived": Fate.SURVIVED,
    "NoCoverage": Fate.NO_COVERAGE,
    "Ignored": Fate.IGNORED,
    "Skipped": Fate.IGNORED,
    "Pending": Fate.NOT_RUN,
}
_CARGO = {"CaughtMutant": Fate.KILLED, "Timeout": Fate.TIMEOUT, "MissedMutant": Fate.SURVIVED}
_INFECTION_TOTALS = {
    "killedCount": Fate.KILLED,
    "killedByStaticAnalysisCount": Fate.KILLED,
    "timeOutCount": Fate.TIMEOUT,
    "escapedCount": Fate.SURVIVED,
    "notCoveredCount": Fate.NO_COVERAGE,
    "errorCount": Fate.INVALID,
    "syntaxErrorCount": Fate.INVALID,
    "ignoredCount": Fate.IGNORED,
    "skippedCount": Fate.IGNORED,
}
_INFECTION_LISTS = {
    "killed": Fate.KILLED,
    "timeouted": Fate.TIMEOUT,
    "escaped": Fate.SURVIVED,
    "uncovered": Fate.NO_COVERAGE,
}


def read_stryker(document: dict[str, Any]) -> MutationReport:
    return MutationReport.of(
        [
            Mutant(
                _STRYKER.get(text_at(mutant, "status"), Fate.INVALID),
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
            _CARGO.get(text_at(outcome, "summary"), Fate.INVALID),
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


def totals(stats: Mapping[str, Any], fates: Mapping[str, Fate]) -> Counter[Fate]:
    counts: Counter[Fate] = Counter()
    for key, fate in fates.items():
        count = stats.get(key, 0)
        if type(count) is not int or not 0 <= count <= _LARGEST_COUNT:
            raise UnreadableReport(f"Its {key!r} is not a count.")
        counts[fate] += count
    return counts


def _cosmic_ray_fate(result: Any) -> Fate:
    if result is None:
        return Fate.NOT_RUN
    if at(result, "worker_outcome") == "skipped":
        return Fate.IGNORED
    if at(result, "test_outcome") == "killed":
        return Fate.TIMEOUT if at(result, "output") == "timeout" else Fate.KILLED
    return Fate.SURVIVED if at(result, "test_outcome") == "survived" else Fate.INVALID
