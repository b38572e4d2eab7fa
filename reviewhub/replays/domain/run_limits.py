"""When a replay that has no result is given up."""

from datetime import datetime, timedelta

from reviewhub.recipes.domain.scheduling import BUILD_ALLOWANCE, NO_RUNNER
from reviewhub.replays.domain.protocol import PLAY_SECONDS

LONGEST_WAIT = timedelta(minutes=20)


def cause_to_give_up(
    *,
    requested_at: datetime,
    started_at: datetime | None,
    has_runner: bool,
    build_minutes: int,
    now: datetime,
) -> str:
    """`has_runner` is about its own once it has started, and about any before that."""
    if started_at is None:
        if not has_runner:
            return NO_RUNNER
        return "No runner took it in time." if now - requested_at >= LONGEST_WAIT else ""
    if not has_runner:
        return "Its runner went away."
    limit = timedelta(minutes=build_minutes, seconds=PLAY_SECONDS) + BUILD_ALLOWANCE
    return "It did not finish in time." if now - started_at >= limit else ""
