"""Summarising a commit's mutation reports over the pull's changed lines."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from reviewhub.core.domain.diffs import FileChange
from reviewhub.evidence.domain.evidence import Mutant, MutantStatus, MutationReport
from reviewhub.evidence.domain.pull_evidence import MAX_LISTED, Mutation, MutationScope, Survivor
from reviewhub.evidence.domain.report_paths import ChangedFiles

_DETECTED = (MutantStatus.KILLED, MutantStatus.TIMEOUT)
_MISSED = (MutantStatus.SURVIVED, MutantStatus.NO_COVERAGE)
_SCORED = _DETECTED + _MISSED

_Placed = list[tuple[Mutant, FileChange]]


def summarise_mutation(reports: Sequence[MutationReport], changed: ChangedFiles) -> Mutation | None:
    if not reports:
        return None
    listed = _without_repeats([report for report in reports if report.mutants])
    in_files: _Placed = []
    for report in listed:
        files = changed.named_by(mutant.path for mutant in report.mutants)
        scored = (mutant for mutant in report.mutants if mutant.fate in _SCORED)
        in_files += [(mutant, files[mutant.path]) for mutant in scored if mutant.path in files]
    on_lines = [(mutant, file) for mutant, file in in_files if file.changes_line(mutant.line)]
    overall = _overall(listed, [report for report in reports if not report.mutants])

    if not in_files or any(map(_leaves_some_out, listed)):
        scope, counts = MutationScope.OVERALL, overall
    elif on_lines and all(each.line and file.new_lines is not None for each, file in in_files):
        scope, counts = MutationScope.LINES, _fates(mutant for mutant, _ in on_lines)
    else:
        scope, counts = MutationScope.FILES, _fates(mutant for mutant, _ in in_files)
    survivors = _survivors(on_lines)
    is_cut_short = any(report.is_cut_short for report in reports)
    return Mutation(
        shortfall=MutationReport(overall, is_cut_short=is_cut_short).shortfall,
        scope=scope,
        detected=sum(counts[fate] for fate in _DETECTED),
        judged=sum(counts[fate] for fate in _SCORED),
        survivors=tuple(survivors[:MAX_LISTED]),
        survivor_lines=len(survivors),
    )


def _without_repeats(reports: Sequence[MutationReport]) -> list[MutationReport]:
    """Drops lists without lines, as from `mutmut results`, if a fuller report has the file."""
    fullness: dict[str, dict[int, tuple[bool, int]]] = defaultdict(dict)
    for index, report in enumerate(reports):
        with_lines = {mutant.path for mutant in report.mutants if mutant.line}
        for path, count in Counter(mutant.path for mutant in report.mutants).items():
            fullness[_module(path)][index] = (path in with_lines, count)
    fullest = {path: max(each, key=each.__getitem__) for path, each in fullness.items()}
    kept = []
    for index, report in enumerate(reports):
        modules = ((mutant, _module(mutant.path)) for mutant in report.mutants)
        own = [
            mutant
            for mutant, module in modules
            if not module or fullness[module][index][0] or fullest[module] == index
        ]
        kept.append(report if len(own) == len(report.mutants) else MutationReport.of(own))
    return kept


def _module(path: str) -> str:
    """As `mutmut results` would name the file."""
    return path.removeprefix("src/").replace("/__init__.py", ".py")


def _overall(
    listed: Sequence[MutationReport], totals: Sequence[MutationReport]
) -> Counter[MutantStatus]:
    """Totals alone are mutmut's, and count the same mutants as its lists of Python files."""
    python = _fates(each for report in listed for each in report.mutants if each.path[-3:] == ".py")
    counts, summed = _sum(listed), _sum(totals)
    return counts - python + summed if summed.total() > python.total() else counts


def _leaves_some_out(report: MutationReport) -> bool:
    """Infection may count mutants that it does not list, and any might be on a changed line."""
    listed = _fates(report.mutants)
    return any(listed[fate] < report.counts.get(fate, 0) for fate in _SCORED)


def _survivors(on_lines: _Placed) -> list[Survivor]:
    places = Counter((file.path, each.line or 0) for each, file in on_lines if each.fate in _MISSED)
    return [Survivor(path=path, line=line, count=n) for (path, line), n in sorted(places.items())]


def _fates(mutants: Iterable[Mutant]) -> Counter[MutantStatus]:
    return Counter(mutant.fate for mutant in mutants)


def _sum(reports: Sequence[MutationReport]) -> Counter[MutantStatus]:
    return sum((Counter(report.counts) for report in reports), Counter())
