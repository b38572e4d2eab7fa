"""The life of a second check, and which pulls get one."""

from datetime import timedelta
from enum import StrEnum

# In working time.
TURN_LASTS = timedelta(days=2)
MAX_TURNS = 3
# After the sign-off. Later, the change is too old to be worth anybody's time.
OFFERED_FOR = timedelta(days=14)
MAX_FINDINGS = 20
# With fewer, the share would be one person's.
MIN_FIRST_CHECKERS = 2


class SecondCheckState(StrEnum):
    UNASSIGNED = "unassigned"
    ASKED = "asked"
    DONE = "done"
    LAPSED = "lapsed"


UNDER_WAY = (SecondCheckState.UNASSIGNED, SecondCheckState.ASKED)


def is_drawn(digest: bytes, percent: int) -> bool:
    """Raising the share only adds pulls, since each keeps its digest."""
    return int.from_bytes(digest) % 100 < percent


def announcement(percent: int) -> tuple[str, ...]:
    return (
        f"About {percent}% of signed-off pulls are now checked again, by someone who has not "
        "opened them. The draw is random, and nobody knows it when they sign off.",
        "The report gives the result for the team, never for a person.",
        "While this is on, ReviewHub records which pulls you have opened, only to choose who "
        "checks again.",
    )
