"""What a finding's replays prove, and whether its reviewer is called yet."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from reviewhub.replays.domain.replay import ReplayResult

MAX_ROUNDS = 3
LONGEST_SILENCE = timedelta(days=1)
# From the push. A slow build must not hide a fix from its reviewer.
LONGEST_RUNNING = timedelta(minutes=30)


class RunRole(StrEnum):
    FOUND = "found"
    BASE = "base"
    PUSH = "push"


class ReplayStanding(StrEnum):
    NONE = ""
    RUNNING = "running"
    SENT_BACK = "sent_back"
    # A person is called, and has a trusted result to look at.
    REPORTED = "reported"

    @property
    def holds_call(self) -> bool:
        return self in (ReplayStanding.RUNNING, ReplayStanding.SENT_BACK)


@dataclass(frozen=True, slots=True)
class ReplayFacts:
    """Of a finding that is replayed on a push made since it was raised. None is not finished."""

    found: ReplayResult | None
    head: ReplayResult | None
    # When the later of those two finished.
    known_at: datetime | None = None
    # Earlier pushes that were still wrong, since a person last sent the pull back.
    earlier_rounds: int = 0
    is_blocker: bool = True
    finder_signed_off: bool = False


@dataclass(frozen=True, slots=True)
class ReplayTurn:
    standing: ReplayStanding = ReplayStanding.NONE
    # When a hold ends by itself.
    until: datetime | None = None


def is_trusted(found: ReplayResult | None) -> bool:
    """A replay that did not show the bug where it was found would pass on any commit."""
    return found is ReplayResult.STILL_WRONG


def turn(
    replays: Sequence[ReplayFacts],
    *,
    has_blocker: bool,
    is_answered: bool,
    pushed_at: datetime,
    now: datetime,
) -> ReplayTurn:
    """One answer for the pull: while a fix is known to be wrong, a check would be spent in vain.

    A lesser finding holds nothing up beside a blocker, or once its finder has signed off with it
    open. `is_answered` says that a person has submitted a check of this push anyway.
    """
    if is_answered:
        return ReplayTurn()
    deciding = [
        each for each in replays if each.is_blocker or not (has_blocker or each.finder_signed_off)
    ]
    wrong = [each for each in deciding if _shows(each, ReplayResult.STILL_WRONG)]
    rounds = [each.earlier_rounds + 1 for each in wrong]
    rounds += [each.earlier_rounds for each in deciding if _is_running(each)]
    if max(rounds, default=0) < MAX_ROUNDS:
        if wrong:
            until = min(max(each.known_at or pushed_at, pushed_at) for each in wrong)
            if now < until + LONGEST_SILENCE:
                return ReplayTurn(ReplayStanding.SENT_BACK, until + LONGEST_SILENCE)
        elif any(map(_is_running, deciding)) and now < pushed_at + LONGEST_RUNNING:
            return ReplayTurn(ReplayStanding.RUNNING, pushed_at + LONGEST_RUNNING)
    has_news = wrong or any(_shows(each, ReplayResult.NOW_RIGHT) for each in replays)
    return ReplayTurn(ReplayStanding.REPORTED if has_news else ReplayStanding.NONE)


def _shows(facts: ReplayFacts, result: ReplayResult) -> bool:
    return is_trusted(facts.found) and facts.head is result


def _is_running(facts: ReplayFacts) -> bool:
    if facts.found is None:
        return facts.head is not ReplayResult.COULD_NOT_REPLAY
    return is_trusted(facts.found) and facts.head is None
