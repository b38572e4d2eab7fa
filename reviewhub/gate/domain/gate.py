"""The gate: one function decides for the queue, the page, the status and the policy preview."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from reviewhub.core.domain.forge_facts import GateStatus, StatusState
from reviewhub.core.domain.tiers import Grade, Tier

PAUSED = "The gate is paused: "
_SIGNED_OFF = "Signed off by "
_VISITS = {
    Grade.RAN: "a visit to the environment",
    Grade.OPENED: "a visit to the environment",
    Grade.STAYED: "time spent in the environment",
    Grade.INTERACTED: "real input in the environment",
}
# GitHub's limit, the tightest of the forges'.
DESCRIPTION_LIMIT = 140


class Verdict(StrEnum):
    WAIVED = "waived"
    ERROR = "error"
    BLOCKED = "blocked"
    NOT_REQUIRED = "not_required"
    WAITING = "waiting"
    PASSED = "passed"

    @property
    def status(self) -> StatusState:
        return _STATUS.get(self, StatusState.SUCCESS)


_STATUS = {
    Verdict.ERROR: StatusState.ERROR,
    Verdict.BLOCKED: StatusState.FAILURE,
    Verdict.WAITING: StatusState.PENDING,
}
_STRICTEST_FIRST = (
    Verdict.BLOCKED,
    Verdict.ERROR,
    Verdict.WAITING,
    Verdict.WAIVED,
    Verdict.PASSED,
    Verdict.NOT_REQUIRED,
)


@dataclass(frozen=True, slots=True)
class Blocker:
    title: str
    sequence: int


@dataclass(frozen=True, slots=True)
class WaiverFacts:
    lead: str
    reason: str
    sequence: int


@dataclass(frozen=True, slots=True)
class SignOff:
    reviewer: str
    grade: Grade
    is_independent: bool
    had_environment: bool = True
    # Nobody knows whether they asked for the change, and they have not said.
    is_undeclared: bool = False


@dataclass(frozen=True, slots=True)
class GateFacts:
    is_agent_work: bool
    checks_every_pull: bool = False
    is_drawn: bool = False
    # Why the revision could not be evaluated; empty if it could.
    failure: str = ""
    pause_reason: str = ""
    waiver: WaiverFacts | None = None
    open_blockers: tuple[Blocker, ...] = ()
    # At most one per reviewer.
    sign_offs: tuple[SignOff, ...] = ()
    failed_evidence: tuple[str, ...] = ()
    missing_evidence: tuple[str, ...] = ()
    # Evidence has failed, or nothing is left for a person to do until more is sent.
    evidence_waits_on_agent: bool = False


@dataclass(frozen=True, slots=True)
class Decision:
    verdict: Verdict
    reason: str

    @property
    def is_signed_off(self) -> bool:
        return self.reason.startswith(_SIGNED_OFF)

    def redacted(self) -> "Decision":
        """Without what people typed, which follows the colon.

        That is a blocker's title, a waiver's reason, or the name of a test or a contract, which
        is often drafted from a finding.
        """
        quotes = self.verdict in (Verdict.BLOCKED, Verdict.WAIVED)
        if quotes or self.reason.startswith("Contract "):
            return Decision(self.verdict, self.reason.partition(": ")[0])
        return self


def decide(facts: GateFacts, terms: Tier) -> Decision:
    """`terms` is the pull's tier or, for a sampled pull, the tier that it is held to."""
    if waived := _waived(facts):
        return waived
    if facts.failure:
        return Decision(Verdict.ERROR, facts.failure)
    if facts.open_blockers:
        others = len(facts.open_blockers) - 1
        more = f" (and {others} more)" if others else ""
        return Decision(Verdict.BLOCKED, f"Open blocker{more}: {facts.open_blockers[0].title}")
    if not (facts.is_agent_work or facts.checks_every_pull):
        return _not_required(facts, "not agent work")
    if facts.failed_evidence:
        return Decision(Verdict.BLOCKED, facts.failed_evidence[0])
    if facts.missing_evidence:
        return Decision(Verdict.WAITING, facts.missing_evidence[0])
    if not terms.sign_offs:
        return _not_required(facts, f"{terms.name} risk")
    counting = counting_sign_offs(facts.sign_offs, terms)
    if len(counting) >= terms.sign_offs:
        return Decision(Verdict.PASSED, _signed_off(counting))
    why = "Drawn for a spot check" if facts.is_drawn else f"{terms.name.capitalize()} risk"
    return Decision(Verdict.WAITING, f"{why}: needs {needs(terms, have=len(counting))}")


def counting_sign_offs(sign_offs: Iterable[SignOff], terms: Tier) -> list[SignOff]:
    return [sign_off for sign_off in sign_offs if not shortfall(sign_off, terms)]


def shortfall(sign_off: SignOff, terms: Tier) -> str:
    """Why a sign-off does not meet the terms; empty when it does."""
    if terms.independent and sign_off.is_undeclared:
        return "This tier needs the signer to say whether they asked for the change"
    if terms.independent and not sign_off.is_independent:
        return "This tier needs someone who did not ask for the change or write its commits"
    if not terms.accepts(sign_off.grade):
        return f"This tier needs {_visit(terms)}"
    return ""


def needs(terms: Tier, *, have: int = 0) -> str:
    missing = terms.sign_offs - have
    words = [
        str(missing),
        "more" if have else "",
        "independent" if terms.independent else "",
        "sign-off" if missing == 1 else "sign-offs",
        "" if terms.visit is Grade.NONE else f"with {_visit(terms)}",
    ]
    return " ".join(filter(None, words))


def strictness(verdict: Verdict) -> int:
    """Lower is stricter."""
    return _STRICTEST_FIRST.index(verdict)


def status_for(decision: Decision, *, page_url: str) -> GateStatus:
    # GitHub refuses characters of four bytes, which most emoji are.
    kept = "".join(character for character in decision.reason if ord(character) <= 0xFFFF)
    description = " ".join(kept.split())
    if len(description) > DESCRIPTION_LIMIT:
        description = description[: DESCRIPTION_LIMIT - 3].rstrip() + "..."
    return GateStatus(decision.verdict.status, description, page_url)


@dataclass(frozen=True, slots=True)
class QueueEntry:
    number: int
    # The commit that the queue made for it, and the one that it was built on.
    sha: str
    parent_sha: str


def members(entries: Sequence[QueueEntry]) -> dict[str, list[int]]:
    """By commit: its own pull, then those ahead of it."""
    by_sha = {entry.sha: entry for entry in entries}
    groups: dict[str, list[int]] = {}
    for sha in by_sha:
        numbers = groups[sha] = []
        entry = by_sha.get(sha)
        while entry and entry.number not in numbers:
            numbers.append(entry.number)
            entry = by_sha.get(entry.parent_sha)
    return groups


def _visit(terms: Tier) -> str:
    run = "a recorded run" if terms.require_recorded else "a local run"
    or_locally = f" or, if none is up, {run}" if terms.accept_ran else ""
    return _VISITS[terms.visit] + or_locally


def _not_required(facts: GateFacts, why: str) -> Decision:
    if facts.sign_offs:
        return Decision(Verdict.NOT_REQUIRED, f"{_signed_off(facts.sign_offs)} (optional: {why})")
    return Decision(Verdict.NOT_REQUIRED, f"No check needed: {why}")


def _signed_off(sign_offs: Iterable[SignOff]) -> str:
    return _SIGNED_OFF + ", ".join(map(_signer, sign_offs))


def _waived(facts: GateFacts) -> Decision | None:
    waiver = facts.waiver
    if waiver and all(blocker.sequence < waiver.sequence for blocker in facts.open_blockers):
        return Decision(Verdict.WAIVED, f"Waived by {waiver.lead}: {waiver.reason}")
    if facts.pause_reason:
        return Decision(Verdict.WAIVED, PAUSED + facts.pause_reason)
    return None


def _signer(sign_off: SignOff) -> str:
    is_self_check = not (sign_off.is_independent or sign_off.is_undeclared)
    return f"{sign_off.reviewer} (self-check)" if is_self_check else sign_off.reviewer
