"""Whether an agent that has pushed a commit should go on waiting."""

from dataclasses import dataclass
from enum import StrEnum

from reviewhub.core.domain.forge_facts import PullState, Suite
from reviewhub.gate.domain.gate import Decision, Verdict
from reviewhub.gate.domain.stages import Stage


class WaitOutcome(StrEnum):
    WAITING = "waiting"
    SIGNED_OFF = "signed_off"
    CHANGES_REQUESTED = "changes_requested"
    STILL_WRONG = "still_wrong"
    NOT_READY = "not_ready"
    NO_CHECK_NEEDED = "no_check_needed"
    WAIVED = "waived"
    MERGED = "merged"
    CLOSED = "closed"
    # Only a client that saw its commit at the head can tell this from a push not read yet.
    SUPERSEDED = "superseded"


@dataclass(frozen=True, slots=True)
class WaitFacts:
    state: PullState
    head_sha: str
    decision: Decision
    stage: Stage
    suite: Suite = Suite.GREEN
    is_draft: bool = False
    has_open_blocker: bool = False
    # These two are since the head was pushed.
    has_new_blocker: bool = False
    has_request_for_changes: bool = False
    is_being_checked: bool = False
    # A replay sent the head back, and no person is to be called yet.
    is_still_wrong: bool = False


def outcome_for(sha: str, facts: WaitFacts) -> tuple[WaitOutcome, str]:
    """With its reason. `sha` may be the start of a commit id."""
    verdict, reason = facts.decision.verdict, facts.decision.reason
    if facts.state is not PullState.OPEN:
        return WaitOutcome(facts.state.value), f"The pull is {facts.state}."
    if not facts.head_sha.startswith(sha):
        return WaitOutcome.WAITING, (
            f"The last head that ReviewHub read is {facts.head_sha[:8]}, not {sha[:8]}. "
            "Make sure that you have pushed, and that nobody has pushed since."
        )
    if verdict is Verdict.WAIVED:
        return WaitOutcome.WAIVED, reason
    if facts.stage is Stage.WAITING_ON_AGENT and facts.has_request_for_changes:
        return WaitOutcome.CHANGES_REQUESTED, reason
    if facts.is_still_wrong:
        return WaitOutcome.STILL_WRONG, "A replay still shows a finding on this commit."
    if verdict is Verdict.PASSED or facts.decision.is_signed_off:
        return WaitOutcome.SIGNED_OFF, reason
    if verdict is Verdict.NOT_REQUIRED:
        return WaitOutcome.NO_CHECK_NEEDED, reason
    if facts.stage is Stage.WAITING_ON_AGENT and not facts.is_being_checked:
        return _agents_turn(facts)
    return WaitOutcome.WAITING, "A person has yet to decide on this commit."


def _agents_turn(facts: WaitFacts) -> tuple[WaitOutcome, str]:
    """No reviewer is called to such a pull, so a wait would never end."""
    if facts.is_draft:
        return WaitOutcome.NOT_READY, "The pull is a draft. Mark it ready."
    if facts.suite is Suite.RED:
        return WaitOutcome.NOT_READY, "The suite is red."
    if facts.has_new_blocker:
        return WaitOutcome.CHANGES_REQUESTED, facts.decision.reason
    if facts.decision.verdict is Verdict.BLOCKED and not facts.has_open_blocker:
        return WaitOutcome.NOT_READY, facts.decision.reason
    # CI may still send the evidence that is missing.
    return WaitOutcome.WAITING, "A reviewer is called once the evidence of its tier has passed."
