"""Queries for the contract register's pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.db.models import Exists, OuterRef, QuerySet

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries import access
from reviewhub.evidence.domain import contract_coverage
from reviewhub.evidence.domain.contract_coverage import ContractCoverage, Suggestion
from reviewhub.evidence.domain.contract_tests import NameIndex, name_of, worst_results
from reviewhub.evidence.domain.contracts import Terms, edit_of
from reviewhub.evidence.domain.evidence import Case, CaseResult, ReportKind, SuiteReport
from reviewhub.evidence.queries import contracts, evidence
from reviewhub.models import Contract, Escape, Finding, Pull, Repository, Revision, Signature, User

RECENT_PULLS = 200
RECENT_COMMITS = 3
MAX_FILE_RECORDS = 5000
MAX_NAMES = 30
MAX_PREFILLED_GUARDS = 20


@dataclass(frozen=True, slots=True)
class RegisterEntry:
    contract: Contract
    # The newest that has not lapsed.
    signature: Signature | None
    was_signed: bool


@dataclass(frozen=True, slots=True)
class Register:
    repository: Repository
    entries: list[RegisterEntry]
    retired: list[Contract]
    patterns: list[str]
    coverage: list[ContractCoverage]

    @property
    def signed(self) -> int:
        return sum(entry.signature is not None for entry in self.entries)

    @property
    def to_sign(self) -> int:
        return len(self.entries) - self.signed

    @property
    def gaps(self) -> int:
        return sum(not row.is_whole for row in self.coverage)

    @property
    def coverage_with_unsigned(self) -> list[tuple[ContractCoverage, tuple[Terms, ...]]]:
        """With the contracts that would guard each path once signed, so none is drafted twice."""
        unsigned = [contracts.terms_of(e.contract) for e in self.entries if not e.signature]
        rows = contract_coverage.coverage(self.patterns, unsigned)
        waiting = {row.pattern: row.contracts for row in rows}
        return [(row, waiting[row.pattern]) for row in self.coverage]


def repositories(viewer: User) -> QuerySet[Repository]:
    """Those with a contract come first."""
    rows = access.repositories(viewer).filter(removed_at=None).select_related("connection")
    in_use = Exists(Contract.objects.filter(repository=OuterRef("pk")))
    return rows.alias(in_use=in_use).order_by("-in_use", "path")


def registers(rows: QuerySet[Repository]) -> list[Register]:
    whole = rows.prefetch_related(
        "critical_paths", "contracts__signatures__signer", "contracts__signatures__pull"
    )
    return [_register(repository) for repository in whole]


def entry_of(contract: Contract) -> RegisterEntry:
    signatures = contract.signatures.all()
    standing = next((each for each in signatures if not each.has_lapsed), None)
    return RegisterEntry(contract, standing, was_signed=bool(signatures))


def suggestions(register: Register) -> list[Suggestion]:
    repository = register.repository
    records = repository.file_records.order_by("-bugs", "-changes")[:MAX_FILE_RECORDS]
    bugs = dict(records.values_list("path", "bugs"))
    recent = repository.pulls.order_by("-number").values_list("revision__files", flat=True)
    paths = (file["path"] for files in recent[:RECENT_PULLS] for file in files or ())
    return contract_coverage.suggestions(paths=paths, bugs=bugs, critical=register.patterns)


def pulls_editing(contract: Contract) -> list[Pull]:
    """Among the most recently updated. Each pull's own page links to signing as well."""
    paths = contracts.terms_of(contract).paths
    pulls = contract.repository.pulls.filter(state=PullState.OPEN).select_related("revision")
    recent = pulls.order_by("-updated_at")[:RECENT_PULLS] if contract.file else ()
    return [pull for pull in recent if edit_of(paths, pull.current.file_changes)]


def names_seen(repository: Repository, *, file: str, search: str, own: Sequence[str]) -> list[str]:
    """Test names in recent uploads: those that hold the search, the file's own first."""
    uploads = repository.uploads.filter(kind=ReportKind.TESTS).order_by("-received_at")
    commits = list(dict.fromkeys(uploads.values_list("sha", flat=True)[:500]))[:RECENT_COMMITS]
    index, words = NameIndex(own), search.lower().split()
    cases = (case for sha in commits for case in _cases(repository.pk, sha))
    names = {name_of(case) for case in cases if not (own and index.names_for(case))}
    stem = PurePosixPath(file).name.partition(".")[0].lower()
    found = (name for name in names if all(word in name.lower() for word in words))
    return sorted(found, key=lambda name: (stem not in name.lower(), name))[:MAX_NAMES]


def results_at(contract: Contract, sha: str) -> list[tuple[str, CaseResult | None]]:
    results = worst_results(contract.tests, _cases(contract.repository_id, sha))
    return [(name, results.get(name)) for name in contract.tests]


def prefilled_from(finding: Finding) -> dict[str, str]:
    seen = {"Steps": finding.steps, "Seen instead": finding.actual}
    lines = [
        finding.expected or f"This must not happen: {finding.title}",
        *(f"{label}: {text}" for label, text in seen.items() if text),
    ]
    return {
        "name": finding.title[:200],
        "requirement": "\n\n".join(lines)[:4000],
        "guards": _guards_for(finding.revision),
    }


def prefilled_from_escape(escape: Escape) -> dict[str, str]:
    return {
        "name": escape.title[:200],
        "requirement": f"This must not happen: {escape.title}",
        "guards": _guards_for(escape.pull.current),
    }


def _guards_for(revision: Revision) -> str:
    paths = (file.path for file in revision.file_changes)
    guards = [*filter(contract_coverage.is_product_code, paths)][:MAX_PREFILLED_GUARDS]
    return "\n".join(map(contract_coverage.pattern_for, guards))


def _register(repository: Repository) -> Register:
    everything = sorted(repository.contracts.all(), key=lambda each: each.name.lower())
    entries = [entry_of(each) for each in everything if not each.retired_at]
    signed = [contracts.terms_of(entry.contract) for entry in entries if entry.signature]
    paths = sorted(repository.critical_paths.all(), key=lambda each: each.pk)
    patterns = [each.pattern for each in paths]
    retired = [each for each in everything if each.retired_at]
    coverage = contract_coverage.coverage(patterns, signed)
    return Register(repository, entries, retired, patterns, coverage)


def _cases(repository_id: int, sha: str) -> Iterator[Case]:
    for report in evidence.reports(repository_id, sha, kind=ReportKind.TESTS):
        if isinstance(report, SuiteReport):
            yield from report.cases
