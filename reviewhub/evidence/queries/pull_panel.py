"""The evidence panel of a pull's page. It reads the stored summary, and makes no query."""

from dataclasses import dataclass
from functools import cached_property
from math import floor
from urllib.parse import quote

from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.core.domain.tiers import Required, Tier
from reviewhub.evidence.domain.pull_evidence import (
    ContractState,
    ListedRemark,
    PullEvidence,
    Strength,
    Survivor,
)
from reviewhub.evidence.domain.terms import footprint_of, gaps, strength_of
from reviewhub.models import Pull

_FILE_ROUTES = {
    ForgeKind.GITEA: "src/commit",
    ForgeKind.GITHUB: "blob",
    ForgeKind.GITLAB: "-/blob",
}


@dataclass(frozen=True, slots=True)
class Place:
    found: Survivor | ListedRemark
    # Empty where the forge has no page for a file.
    url: str


@dataclass(frozen=True, slots=True)
class ListedTest:
    label: str
    outcome: str
    contract: str = ""

    @property
    def name(self) -> str:
        return self.label.rpartition("::")[2]

    @property
    def group(self) -> str:
        return self.label.rpartition("::")[0]


@dataclass(frozen=True)
class EvidencePanel:
    pull: Pull
    evidence: PullEvidence
    terms: Tier | None

    @cached_property
    def required(self) -> tuple[Required, ...]:
        """Without what the gate does not await from this pull, such as mutants of its docs."""
        terms, revision = self.terms, self.pull.current
        if terms is None or not terms.evidence:
            return ()
        footprint = footprint_of(revision.file_changes, is_cut_short=revision.files_cut_short)
        alone = {kind: terms.model_copy(update={"evidence": (kind,)}) for kind in terms.evidence}
        return tuple(
            kind
            for kind in terms.evidence
            if (self.has_contracts if kind is Required.CONTRACTS else getattr(self.evidence, kind))
            or gaps(self.evidence, alone[kind], footprint, has_sign_off=True)
        )

    @property
    def has_contracts(self) -> bool:
        contracts = self.evidence.contracts
        return contracts is not None and bool(contracts.results or contracts.unguarded)

    @property
    def has_independent(self) -> bool:
        known = self.evidence
        is_required = set(self.required) - {Required.TESTS, Required.SELF_TEST}
        return any(
            (known.mutation, known.analysis, known.behaviour, self.has_contracts, is_required)
        )

    @property
    def has_written(self) -> bool:
        is_required = set(self.required) & {Required.TESTS, Required.SELF_TEST}
        return any((self.evidence.tests, self.evidence.self_test, is_required))

    @property
    def score(self) -> str:
        """Rounded down, so that a near miss never reads as the threshold itself."""
        percent = self.evidence.mutation.percent if self.evidence.mutation else None
        return "" if percent is None else f"{floor(percent * 10) / 10:g}"

    @property
    def strength(self) -> Strength | None:
        return strength_of(self.evidence.mutation, self.terms) if self.terms else None

    @property
    def survivors(self) -> list[Place]:
        mutation = self.evidence.mutation
        return [self._place(each) for each in mutation.survivors] if mutation else []

    @property
    def remarks(self) -> list[Place]:
        analysis = self.evidence.analysis
        return [self._place(each) for each in analysis.remarks] if analysis else []

    @property
    def regressions(self) -> list[ListedTest]:
        lost = self.evidence.behaviour.regressions if self.evidence.behaviour else ()
        return [ListedTest(each.test, each.loss, each.contract) for each in lost]

    @property
    def failures(self) -> list[ListedTest]:
        tests = self.evidence.tests
        return [ListedTest(label, "failed") for label in tests.failures] if tests else []

    @property
    def remark_count(self) -> int:
        analysis = self.evidence.analysis
        return analysis.errors + analysis.warnings + analysis.notes if analysis else 0

    @property
    def concerns(self) -> list[str]:
        """The panel in a line, for a screen too narrow to show it beside the checklist."""
        known = self.evidence
        contracts = known.contracts.results if known.contracts else ()
        parts = (known.tests, known.mutation, known.analysis, known.behaviour)
        found = {
            "the pull edits its own CI": known.edited_ci,
            "a contract does not pass": any(e.state is not ContractState.PASSED for e in contracts),
            "a critical path is unguarded": known.contracts and known.contracts.unguarded,
            "tests were lost since the base": known.behaviour and known.behaviour.count,
            "tests fail": known.tests and known.tests.failed,
            "the mutation score is weak": self.strength is Strength.WEAK,
            "mutants survive": known.mutation and known.mutation.survivors,
            "static analysis has results": self.remark_count,
            "a report is incomplete": any(part and part.shortfall for part in parts),
        }
        return [words for words, is_so in found.items() if is_so]

    def _place(self, found: Survivor | ListedRemark) -> Place:
        repository = self.pull.repository
        route = _FILE_ROUTES.get(ForgeKind(repository.connection.kind))
        url = f"{repository.web_url}/{route}/{self.pull.current.sha}/{quote(found.path)}"
        return Place(found, url + (f"#L{found.line}" if found.line else "") if route else "")
