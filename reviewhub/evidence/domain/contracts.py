"""Evaluating the signed contracts against one revision."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from reviewhub.core.domain.diffs import FileChange, FileStatus
from reviewhub.core.domain.file_kinds import path_matcher
from reviewhub.evidence.domain.contract_tests import result_of, worst_results
from reviewhub.evidence.domain.evidence import Case, CaseResult
from reviewhub.evidence.domain.pull_evidence import ContractResult, Contracts, ContractState

# The blob id of a path at the pull's head: "" if there is no such file, None until it is read.
BlobAt = Callable[[str], str | None]

MAX_FILE_BYTES = 200_000

_STATES = {
    CaseResult.PASSED: ContractState.PASSED,
    CaseResult.FAILED: ContractState.FAILED,
    CaseResult.SKIPPED: ContractState.NOT_RUN,
}


class ContractKind(StrEnum):
    PROPERTY = "property"
    SPEC = "spec"
    REPLAY = "replay"


@dataclass(frozen=True, slots=True)
class FileContent:
    """A file at one commit."""

    blob: str
    # Empty if it is not text, or too large to show.
    text: str


@dataclass(frozen=True, slots=True)
class Signed:
    signer: str
    path: str
    blob: str
    # None for the default branch.
    pull_id: int | None = None


@dataclass(frozen=True, slots=True)
class Terms:
    """A contract that has been signed and is not retired."""

    id: int
    name: str
    requirement: str
    file: str
    guards: tuple[str, ...]
    tests: tuple[str, ...]
    # Those that have not lapsed, newest first.
    signatures: tuple[Signed, ...]
    # While it is signed only in pulls that are not merged: when it first was, and in which.
    proposed_at: datetime | None = None
    proposed_in: frozenset[int] = frozenset()

    def spares(self, pull_id: int, opened_at: datetime) -> bool:
        """Whether the pull is exempt. Later ones are not, or reopening would evade it."""
        is_older = self.proposed_at is not None and opened_at <= self.proposed_at
        return is_older and pull_id not in self.proposed_in

    @property
    def paths(self) -> tuple[str, ...]:
        """A signed rename adds a path, since older branches still have the file where it was."""
        return tuple(dict.fromkeys([*(each.path for each in self.signatures), self.file]))


def matching(patterns: Sequence[str], paths: Sequence[str]) -> list[str]:
    return list(filter(path_matcher(tuple(patterns)), paths)) if patterns else []


def edit_of(paths: Sequence[str], files: Sequence[FileChange]) -> FileChange | None:
    """The pull's change to the contract's file. Where it left a file behind, that change."""
    edits = [file for file in files if file.path in paths or file.previous_path in paths]
    return min(edits, key=lambda file: file.status is FileStatus.REMOVED, default=None)


def evaluate(
    *,
    contracts: Sequence[Terms],
    critical: Sequence[str],
    pull_id: int,
    opened_at: datetime,
    files: Sequence[FileChange],
    files_cut_short: bool,
    cases: Sequence[Case],
    blob_at: BlobAt,
) -> Contracts | None:
    """None when no contract and no critical path has to do with the pull."""
    touched = sorted({path for file in files for path in (file.path, file.previous_path) if path})
    names = [name for contract in contracts for name in contract.tests]
    by_name = worst_results(names, cases) if names else {}
    at_stake, covered = set(matching(critical, touched)), set()
    results = []
    for contract in contracts:
        guarded = matching(contract.guards, touched)
        ran = result_of(contract.tests, by_name)
        edit = edit_of(contract.paths, files)
        if not edit and ran is not CaseResult.FAILED:
            is_signed_here = any(each.pull_id == pull_id for each in contract.signatures)
            is_concerned = guarded or files_cut_short or is_signed_here
            if not is_concerned or contract.spares(pull_id, opened_at):
                continue
        state, signer = _standing(contract, ran, pull_id, edit, blob_at)
        results.append(
            ContractResult(
                id=contract.id,
                name=contract.name,
                requirement=contract.requirement,
                state=state,
                signed_by=signer,
            )
        )
        at_stake.update(guarded)
        if state is ContractState.PASSED:
            covered.update(guarded)
    unguarded = tuple(sorted(at_stake - covered))
    return Contracts(results=tuple(results), unguarded=unguarded) if results or unguarded else None


def _standing(
    contract: Terms, ran: CaseResult, pull_id: int, edit: FileChange | None, blob_at: BlobAt
) -> tuple[ContractState, str]:
    # A pull's own last signature alone counts for it, or it could go back to a weaker version.
    own = [each for each in contract.signatures if each.pull_id == pull_id][:1]
    trusted = own if own or edit else contract.signatures
    if edit:
        trusted = [each for each in own if each.path == edit.path]
    if not trusted:
        return ContractState.UNSIGNED, ""
    blobs = {each.path: blob_at(each.path) for each in trusted}
    for each in trusted:
        if blobs[each.path] == each.blob:
            return _STATES[ran], each.signer
    if None in blobs.values():
        return ContractState.NOT_RUN, ""
    if own or any(blobs.values()):
        return ContractState.UNSIGNED, ""
    # The branch is older than the file. CI may still have run it, on the merge with the base.
    return ContractState.FAILED if ran is CaseResult.FAILED else ContractState.NOT_RUN, ""
