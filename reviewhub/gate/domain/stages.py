"""A pull's stage (whose turn it is), and its outcome at the merge."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from reviewhub.core.domain.forge_facts import Suite
from reviewhub.core.domain.tiers import Grade
from reviewhub.environments.domain.environments import Standing
from reviewhub.gate.domain.gate import SignOff, Verdict
from reviewhub.replays.domain.rounds import ReplayStanding

# Without activity, a claim lapses after this long.
CLAIM_LASTS = timedelta(minutes=30)
LONG_WAIT = timedelta(days=1)


class Stage(StrEnum):
    READY = "ready"
    WAITING_ON_AGENT = "agent"
    WAITING_ON_ENVIRONMENT = "environment"
    DONE = "done"


class ReviewerState(StrEnum):
    """What one reviewer's earlier work on a pull means for them now."""

    NONE = "none"
    FIX_IS_BACK = "fix_is_back"
    SIGN_OFF_ENDED = "sign_off_ended"
    SIGNED = "signed"
    NOT_COUNTED = "not_counted"

    @property
    def is_back(self) -> bool:
        return self in (ReviewerState.FIX_IS_BACK, ReviewerState.SIGN_OFF_ENDED)


@dataclass(frozen=True, slots=True)
class ReviewerHistory:
    sign_off_stands: bool
    sign_off_counts: bool
    # Their last submitted check, if they have one, is one of these.
    signed_off: bool
    requested_changes: bool
    # Since the last push, they submitted a check or raised a blocker.
    has_answered_push: bool
    has_finding_before_push: bool


class Outcome(StrEnum):
    VISITED = "visited"
    UNVISITED = "unvisited"
    NO_ENVIRONMENT = "no_environment"
    NOT_REQUIRED = "not_required"
    WAIVED = "waived"
    BYPASSED = "bypassed"


def stage_of(
    verdict: Verdict,
    *,
    is_draft: bool,
    suite: Suite,
    environment: Standing,
    has_new_fix: bool,
    evidence_waits_on_agent: bool = False,
    replay: ReplayStanding = ReplayStanding.NONE,
) -> Stage:
    if verdict in (Verdict.PASSED, Verdict.WAIVED, Verdict.NOT_REQUIRED):
        return Stage.DONE
    if is_draft or suite is Suite.RED or (verdict is Verdict.BLOCKED and not has_new_fix):
        return Stage.WAITING_ON_AGENT
    if evidence_waits_on_agent:
        return Stage.WAITING_ON_AGENT
    if verdict is Verdict.BLOCKED and replay.holds_call:
        is_running = replay is ReplayStanding.RUNNING
        return Stage.WAITING_ON_ENVIRONMENT if is_running else Stage.WAITING_ON_AGENT
    if environment in (Standing.BUILDING, Standing.STALE):
        return Stage.WAITING_ON_ENVIRONMENT
    return Stage.READY


def reviewer_state_of(history: ReviewerHistory, stage: Stage) -> ReviewerState:
    if history.sign_off_stands:
        return ReviewerState.SIGNED if history.sign_off_counts else ReviewerState.NOT_COUNTED
    if history.has_answered_push:
        return ReviewerState.NONE
    if history.has_finding_before_push or (history.requested_changes and stage is not Stage.DONE):
        return ReviewerState.FIX_IS_BACK
    return (
        ReviewerState.SIGN_OFF_ENDED
        if history.signed_off and stage is not Stage.DONE
        else ReviewerState.NONE
    )


def is_long_wait(stage: str, *, since: datetime, now: datetime) -> bool:
    """Only time spent waiting for a reviewer counts."""
    return stage == Stage.READY and now - since >= LONG_WAIT


def outcome_of(verdict: Verdict, sign_offs: Sequence[SignOff]) -> Outcome:
    """How the pull would count if it merged now."""
    if verdict in (Verdict.WAIVED, Verdict.NOT_REQUIRED):
        return Outcome(verdict.value)
    if verdict is not Verdict.PASSED:
        return Outcome.BYPASSED
    if any(sign_off.grade.strength >= Grade.OPENED.strength for sign_off in sign_offs):
        return Outcome.VISITED
    if any(sign_off.had_environment for sign_off in sign_offs):
        return Outcome.UNVISITED
    return Outcome.NO_ENVIRONMENT


def latest_it_can_be(moment: datetime) -> datetime:
    """Forges drop the fraction of a second, which would put a merge before its own sign-off."""
    return moment if moment.microsecond else moment + timedelta(microseconds=999_999)
