"""Comparing a revision's evidence with its tier's requirements, worded for a commit status."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import floor

from reviewhub.core.domain.diffs import FileChange
from reviewhub.core.domain.file_kinds import FileKind, can_be_mutated, kind_of
from reviewhub.core.domain.tiers import Required, Tier
from reviewhub.evidence.domain.pull_evidence import (
    Contracts,
    ContractState,
    Mutation,
    PullEvidence,
    SelfTestResult,
    Strength,
)


class GapKind(Enum):
    """In the order in which the status names them."""

    FAILED = auto()
    NEEDS_PERSON = auto()
    NOT_SENT = auto()


@dataclass(frozen=True, slots=True)
class Gap:
    lack: GapKind
    words: str


@dataclass(frozen=True, slots=True)
class Footprint:
    """What a pull touches, and so which reports can be expected of it."""

    is_docs_only: bool = False
    adds_source: bool = True


def footprint_of(files: Sequence[FileChange], *, is_cut_short: bool) -> Footprint:
    if is_cut_short:
        return Footprint()
    paths = (path for file in files for path in (file.path, file.previous_path) if path)
    return Footprint(
        is_docs_only=all(kind_of(path) is FileKind.DOCS for path in paths),
        adds_source=any(file.additions and can_be_mutated(file.path) for file in files),
    )


def strength_of(mutation: Mutation | None, terms: Tier) -> Strength | None:
    if mutation is None or mutation.percent is None:
        return None
    return Strength.STRONG if mutation.percent >= terms.mutation_threshold else Strength.WEAK


def gaps(
    evidence: PullEvidence, terms: Tier, footprint: Footprint, *, has_sign_off: bool
) -> list[Gap]:
    """Empty when the evidence meets the terms."""
    found: list[Gap] = []
    for kind in terms.evidence:
        if kind is Required.CONTRACTS:
            found += _of_contracts(evidence.contracts or Contracts())
        elif kind is Required.MUTATION:
            found += _of_mutation(evidence.mutation, terms) if footprint.adds_source else ()
        else:
            # CI often skips a pull that changes only docs. What it does send still counts.
            every = _OF_REPORTS[kind](evidence)
            found += (
                gap for gap in every if gap.lack is GapKind.FAILED or not footprint.is_docs_only
            )
    # Such a pull can write its own reports, so it must not merge with nobody looking.
    rests_on_ci = any(kind is not Required.SELF_TEST for kind in terms.evidence)
    if evidence.edited_ci and rests_on_ci and not (terms.sign_offs or has_sign_off):
        found.append(
            Gap(GapKind.NEEDS_PERSON, "Edits the CI that sends its evidence: needs 1 sign-off")
        )
    return sorted(found, key=lambda gap: gap.lack.value)


def _of_tests(evidence: PullEvidence) -> Iterator[Gap]:
    tests = evidence.tests
    if tests is None or tests.shortfall:
        yield _awaited("a test report", tests.shortfall if tests else "")
    elif tests.failed:
        first = f": {tests.failures[0]}" if tests.failures else ""
        yield Gap(GapKind.FAILED, f"{_counted(tests.failed, 'test')} failed{first}")
    elif not tests.passed:
        yield _awaited("a test report", "No test ran.")


def _of_mutation(mutation: Mutation | None, terms: Tier) -> Iterator[Gap]:
    if mutation is None or mutation.percent is None:
        yield _awaited("a mutation report", mutation.shortfall if mutation else "")
    elif strength_of(mutation, terms) is Strength.WEAK:
        # Rounded down, so that a near miss never reads as the threshold itself.
        score, wanted = floor(mutation.percent * 10) / 10, terms.mutation_threshold
        yield Gap(
            GapKind.FAILED, f"Mutation score is {score:g}% on {mutation.scope}: needs {wanted:g}%"
        )


def _of_analysis(evidence: PullEvidence) -> Iterator[Gap]:
    analysis = evidence.analysis
    if analysis is None or analysis.shortfall:
        yield _awaited("a static analysis report", analysis.shortfall if analysis else "")
    elif analysis.errors:
        errors = _counted(analysis.errors, "error")
        yield Gap(GapKind.FAILED, f"Static analysis found {errors} on changed lines")


def _of_behaviour(evidence: PullEvidence) -> Iterator[Gap]:
    behaviour = evidence.behaviour
    if behaviour is None or behaviour.shortfall:
        cause = behaviour.shortfall if behaviour else ""
        yield _awaited("test reports of this commit and its base", cause)
    elif behaviour.count:
        first = "".join(f": {each.test} {each.loss}" for each in behaviour.regressions[:1])
        tests = _counted(behaviour.count, "test")
        yield Gap(GapKind.FAILED, f"Lost {tests} that passed on the base{first}")


def _of_self_test(evidence: PullEvidence) -> Iterator[Gap]:
    if evidence.self_test is None:
        yield _awaited("the agent's self-test", "")
    elif evidence.self_test is SelfTestResult.FAILED:
        yield Gap(GapKind.FAILED, "The agent's self-test failed")


def _of_contracts(contracts: Contracts) -> Iterator[Gap]:
    for state, (lack, words) in _CONTRACT_GAPS.items():
        if names := [each.name for each in contracts.results if each.state is state]:
            yield Gap(lack, _naming(words, names))
    if contracts.unguarded:
        # A pending or failing contract may be the only reason that the path is unguarded.
        is_settled = all(each.state is ContractState.PASSED for each in contracts.results)
        words = _naming("No passing contract guards a critical path", contracts.unguarded)
        yield Gap(GapKind.NEEDS_PERSON if is_settled else GapKind.NOT_SENT, words)


def _awaited(what: str, cause: str) -> Gap:
    return Gap(GapKind.NOT_SENT, f"Waiting for {what}" + (f". {cause}" if cause else ""))


def _naming(words: str, names: Sequence[str]) -> str:
    more = f" (and {len(names) - 1} more)" if len(names) > 1 else ""
    return f"{words}{more}: {names[0]}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


_OF_REPORTS = {
    Required.TESTS: _of_tests,
    Required.ANALYSIS: _of_analysis,
    Required.BEHAVIOUR: _of_behaviour,
    Required.SELF_TEST: _of_self_test,
}
_CONTRACT_GAPS = {
    ContractState.FAILED: (GapKind.FAILED, "Contract failed"),
    ContractState.UNSIGNED: (GapKind.NEEDS_PERSON, "Contract needs signing again"),
    ContractState.NOT_RUN: (GapKind.NOT_SENT, "Contract has not run"),
}
