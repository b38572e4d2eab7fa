"""Parsing mutmut 3's three output formats."""

import re
from sys import intern
from typing import Any

from reviewhub.evidence.adapters.documents import at, line_number
from reviewhub.evidence.adapters.mutation_json import totals
from reviewhub.evidence.domain.evidence import Mutant, MutantStatus, MutationReport

_TOTALS = {
    "killed": MutantStatus.KILLED,
    "timeout": MutantStatus.TIMEOUT,
    "survived": MutantStatus.SURVIVED,
    "no_tests": MutantStatus.NO_COVERAGE,
    "suspicious": MutantStatus.INVALID,
    "segfault": MutantStatus.INVALID,
    "skipped": MutantStatus.IGNORED,
    "check_was_interrupted_by_user": MutantStatus.NOT_RUN,
}
_WORDS = {key.replace("_", " "): fate for key, fate in _TOTALS.items()} | {
    "interrupted": MutantStatus.NOT_RUN,
    "not checked": MutantStatus.NOT_RUN,
}
_EXIT_CODES = {
    **dict.fromkeys(("1", "3"), MutantStatus.KILLED),
    **dict.fromkeys(("-24", "24", "36", "152", "255"), MutantStatus.TIMEOUT),
    **dict.fromkeys(("5", "33"), MutantStatus.NO_COVERAGE),
    **dict.fromkeys(("None", "2"), MutantStatus.NOT_RUN),
    "0": MutantStatus.SURVIVED,
    "34": MutantStatus.IGNORED,
}
_RESULT = re.compile(r"^[ \t]*(\S+__mutmut_\d+): (.+)", re.MULTILINE)


def read_totals(document: dict[str, Any]) -> MutationReport:
    counts = totals(document, _TOTALS)
    # It has no field for mutants that were never checked.
    total = totals(document, {"total": MutantStatus.NOT_RUN}).total()
    counts[MutantStatus.NOT_RUN] += max(total - counts.total(), 0)
    return MutationReport(counts)


def read_meta(document: dict[str, Any], name: str) -> MutationReport:
    return MutationReport.of(
        [
            Mutant(
                _EXIT_CODES.get(str(code), MutantStatus.INVALID),
                _source(_path(key), name),
                line_number(at(document, "source_span_by_key", key, 0)),
            )
            for key, code in document["exit_code_by_key"].items()
        ]
    )


def read_results(text: str) -> MutationReport | None:
    """None unless the text is that of `mutmut results`."""
    mutants = [
        Mutant(_WORDS.get(each[2].strip(), MutantStatus.INVALID), intern(_path(each[1])))
        for each in _RESULT.finditer(text)
    ]
    return MutationReport.of(mutants) if mutants else None


def _source(guessed: str, meta_name: str) -> str:
    """A key leaves out `src/` and `__init__`, which the name of its file still has."""
    named = f"/{meta_name}".removesuffix(".meta")
    if guessed and named.endswith("/__init__.py") and not guessed.endswith("__init__.py"):
        guessed = f"{guessed.removesuffix('.py')}/__init__.py"
    _, is_in_copy, source = named.partition("/mutants/")
    return source if is_in_copy and f"/{source}".endswith(f"/{guessed}") else guessed


def _path(key: str) -> str:
    """A key is the dotted module, then the mutated function."""
    module = key.rpartition(".")[0]
    return f"{module.replace('.', '/')}.py" if module else ""
