"""A verdict as a commit status."""

from reviewhub.core.domain.forge_facts import GateStatus
from reviewhub.gate.domain.gate import Decision

# GitHub's limit, the tightest of the forges'.
DESCRIPTION_LIMIT = 140


def status_for(decision: Decision, *, page_url: str) -> GateStatus:
    # GitHub refuses characters of four bytes, which most emoji are.
    kept = "".join(character for character in decision.reason if ord(character) <= 0xFFFF)
    description = " ".join(kept.split())
    if len(description) > DESCRIPTION_LIMIT:
        description = description[: DESCRIPTION_LIMIT - 3].rstrip() + "..."
    return GateStatus(decision.verdict.status, description, page_url)
