"""Summarising the reports for a pull's head and base."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from reviewhub.core.domain.diffs import FileChange
from reviewhub.core.domain.file_kinds import FileKind, kind_of
from reviewhub.core.domain.line_marks import Mark
from reviewhub.evidence.domain.case_summaries import summarise_behaviour, summarise_tests
from reviewhub.evidence.domain.evidence import (
    AnalysisReport,
    Case,
    CiReport,
    Level,
    MutationReport,
    Remark,
    SuiteReport,
)
from reviewhub.evidence.domain.mutation_summaries import summarise_mutation
from reviewhub.evidence.domain.pull_evidence import (
    MAX_LISTED,
    Analysis,
    ListedRemark,
    PullEvidence,
    excerpt,
)
from reviewhub.evidence.domain.report_paths import ChangedFiles

# Files that exist only to tell a mutation tool, an analyser or a test runner what to look at.
_TOOL_SETTINGS = re.compile(
    r"(^|/)(\.?stryker[.-]conf(ig)?\.\w+|mutmut_config\.py|(cosmic[-_]ray[^/]*|cr)\.toml"
    r"|\.cargo/mutants\.toml|infection\.json5?(\.dist)?|\.?ruff\.toml|\.flake8|\.?pylintrc|\.bandit"
    r"|\.eslintrc[^/]*|\.eslintignore|eslint\.config\.\w+|biome\.jsonc?|\.semgrepignore"
    r"|\.?semgrep\.ya?ml|\.semgrep/.+|\.github/codeql/.+|codeql-config\.ya?ml|\.golangci\.\w+"
    r"|\.?clippy\.toml|\.rubocop(_todo)?\.yml|(phpstan\.neon|psalm\.xml|phpunit\.xml)(\.dist)?"
    r"|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|(jest|vitest|playwright)\.config\.\w+"
    r"|\.mocharc\.\w+|\.rspec|nextest\.toml)$",
    re.IGNORECASE,
)


def summarise_evidence(
    *,
    head: Sequence[CiReport],
    base: Sequence[CiReport],
    base_sha: str,
    files: Sequence[FileChange],
    contract_of: Callable[[Case], str],
) -> PullEvidence:
    """All but the contracts and the self-test, which do not come from reports alone."""
    changed = ChangedFiles(files)
    runs = [each for each in head if isinstance(each, SuiteReport)]
    return PullEvidence(
        tests=summarise_tests(runs, contract_of),
        mutation=summarise_mutation([e for e in head if isinstance(e, MutationReport)], changed),
        analysis=_summarise_analysis([e for e in head if isinstance(e, AnalysisReport)], changed),
        behaviour=summarise_behaviour(
            head=runs,
            base=[each for each in base if isinstance(each, SuiteReport)],
            base_sha=base_sha,
            files=files,
            contract_of=contract_of,
        ),
        edited_ci=tuple(file.path for file in files if _steers_ci(file)) if head else (),
    )


def _steers_ci(file: FileChange) -> bool:
    return Mark.CHECKS_CONFIGURED in file.marks or any(
        kind_of(path) is FileKind.CI or _TOOL_SETTINGS.search(path)
        for path in (file.path, file.previous_path)
    )


def _summarise_analysis(
    reports: Sequence[AnalysisReport], changed: ChangedFiles
) -> Analysis | None:
    if not reports:
        return None
    found: list[tuple[Remark, FileChange]] = []
    for report in reports:
        files = changed.named_by(remark.path for remark in report.remarks)
        placed = ((each, files[each.path]) for each in report.remarks if each.path in files)
        found += [
            (remark, file)
            for remark, file in placed
            if remark.line is None or file.new_lines is None or file.changes_line(remark.line)
        ]
    found.sort(key=lambda each: (list(Level).index(each[0].level), each[1].path, each[0].line or 0))
    levels = Counter(remark.level for remark, _ in found)
    return Analysis(
        shortfall=next((report.shortfall for report in reports if report.shortfall), ""),
        errors=levels[Level.ERROR],
        warnings=levels[Level.WARNING],
        notes=levels[Level.NOTE],
        remarks=tuple(
            ListedRemark(
                level=remark.level,
                rule=excerpt(remark.rule),
                message=excerpt(remark.message),
                path=file.path,
                line=remark.line,
            )
            for remark, file in found[:MAX_LISTED]
        ),
        elsewhere=sum(len(report.remarks) for report in reports) - len(found),
        is_by_file=any(file.new_lines is None for _, file in found),
    )
