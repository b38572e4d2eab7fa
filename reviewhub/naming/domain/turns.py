"""How long a pull stays with its named reviewer."""

from calendar import SATURDAY
from datetime import UTC, datetime, time, timedelta, tzinfo
from enum import Enum, StrEnum, auto

REMINDER_AFTER = timedelta(hours=20)
GRACE = timedelta(hours=4)
MAX_MOVES = 3
# The audit event.
NAMED = "reviewer.named"


class TurnEnd(StrEnum):
    PASSED = "passed"
    LAPSED = "lapsed"


class TurnStep(Enum):
    WAIT = auto()
    REMIND = auto()
    MOVE = auto()


def after_working_time(start: datetime, span: timedelta, zone: tzinfo) -> datetime:
    """Counts weekdays by the wall clock, so a day ends at the same hour across daylight saving."""
    at = start.astimezone(zone).replace(tzinfo=None)
    while True:
        midnight = datetime.combine(at.date() + timedelta(days=1), time())
        if at.weekday() < SATURDAY:
            if at + span < midnight:
                return (at + span).replace(tzinfo=zone).astimezone(UTC)
            span -= midnight - at
        at = midnight


def next_step(
    *, since: datetime, reminded_at: datetime | None, moves: int, now: datetime, zone: tzinfo
) -> TurnStep:
    """`since` is when the pull last began to wait for this person."""
    if reminded_at is None or reminded_at < since:
        is_due = now >= after_working_time(since, REMINDER_AFTER, zone)
        return TurnStep.REMIND if is_due else TurnStep.WAIT
    # From the reminder, so that one sent late, after an outage, still leaves time to act.
    is_over = now >= after_working_time(reminded_at, GRACE, zone)
    return TurnStep.MOVE if is_over and moves < MAX_MOVES else TurnStep.WAIT


def summary_naming(username: str) -> str:
    """How the audit entry starts. Anonymising finds a name after "by"."""
    return f"asked for a check by {username}: "
