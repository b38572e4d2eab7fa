"""Running copies of a pull, and whether they run its current commit."""

import re
from collections.abc import Iterable
from enum import StrEnum

SHORTEST_SHA = 7
# The name of the one that comes from the repository's recipe.
RECIPE_ENVIRONMENT = "this change"
_COMMIT_ID = re.compile(r"[0-9a-f]{7,64}")


class EnvironmentState(StrEnum):
    BUILDING = "building"
    READY = "ready"
    STOPPED = "stopped"
    FAILED = "failed"
    GONE = "gone"


class EnvironmentSource(StrEnum):
    CI = "ci"
    DEPLOYMENT = "deployment"
    STATUS = "status"
    COMMENT = "comment"
    HOST_API = "host_api"
    TEMPLATE = "template"
    REVIEWER = "reviewer"
    RECIPE = "recipe"


# Worked out anew whenever a pull's statuses or comments are read.
READ_SOURCES = (EnvironmentSource.STATUS, EnvironmentSource.COMMENT, EnvironmentSource.TEMPLATE)


class Standing(StrEnum):
    """An environment's usability for a reviewer, best first."""

    ON_OFFER = "ready"
    BUILDING = "building"
    STALE = "stale"
    STOPPED = "stopped"
    FAILED = "failed"
    NONE = "none"


def standing(state: EnvironmentState, *, runs: str, head_shas: Iterable[str]) -> Standing:
    """`runs` is the commit that we believe it runs; `head_shas` are those that count as current."""
    if state is EnvironmentState.GONE:
        return Standing.NONE
    if state is not EnvironmentState.READY:
        return Standing(state.value)
    return Standing.ON_OFFER if is_current(runs, head_shas) else Standing.STALE


def is_current(runs: str, head_shas: Iterable[str]) -> bool:
    return len(runs) >= SHORTEST_SHA and any(sha.startswith(runs) for sha in head_shas)


def is_commit_id(text: str) -> bool:
    return _COMMIT_ID.fullmatch(text) is not None


def best(standings: Iterable[Standing]) -> Standing:
    return min(standings, key=list(Standing).index, default=Standing.NONE)
