"""How a visit earns its grade, and how long a check took."""

from collections.abc import Iterable

from reviewhub.core.domain.tiers import Grade

LONGEST_ABSENCE_SECONDS = 600


def believable_seconds(claimed: float, *, elapsed: float, already_counted: float) -> float:
    """A browser's stopwatch is believed only as far as the server's clock allows."""
    return max(0.0, min(claimed, elapsed - already_counted))


def counted_absence(seconds: float, *, active_seconds: float) -> float:
    """The cap is for time that nobody can vouch for, so what the probe saw comes on top."""
    return min(seconds, LONGEST_ABSENCE_SECONDS + active_seconds)


def best_grade(grades: Iterable[Grade]) -> Grade:
    return max(grades, key=lambda grade: grade.strength, default=Grade.NONE)
