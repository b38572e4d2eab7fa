"""Choosing one person for a pull, by who knows its files and by present load."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

# Beyond this, "Your turn" would be a second queue.
MAX_WAITING = 25
# Owning all of a pull's files, or having checked them all, outweighs this many waiting pulls.
KNOWLEDGE_IN_PULLS = 2


class Participation(StrEnum):
    AUTOMATIC = "automatic"
    ALWAYS = "always"
    NEVER = "never"


class UnassignedReason(StrEnum):
    """Why a pull has no named reviewer."""

    NOBODY = "nobody"
    FULL = "full"


@dataclass(frozen=True, slots=True)
class Candidate:
    """Someone who may be named."""

    id: int
    # How many ready pulls they are named for.
    waiting: int = 0
    # How many of the pull's files they own, and have checked in other pulls.
    owned: int = 0
    checked: int = 0
    # They asked for the pull or wrote a commit of it, and its tier allows that.
    is_own: bool = False


@dataclass(frozen=True, slots=True)
class ChosenReviewer:
    id: int
    reason: str


def is_in_pool(participation: Participation, *, is_lead: bool, has_checked_lately: bool) -> bool:
    """Leads and admins often have an account only to read the report or run the server."""
    if participation is Participation.AUTOMATIC:
        return has_checked_lately or not is_lead
    return participation is Participation.ALWAYS


def choose(candidates: Iterable[Candidate], *, files: int, seed: int) -> ChosenReviewer | None:
    """None if nobody has room. `seed`, such as the pull's id, spreads the ties."""
    with_room = [each for each in candidates if each.waiting < MAX_WAITING]
    if not with_room:
        return None

    def merit(each: Candidate) -> tuple[float, int]:
        knowledge = KNOWLEDGE_IN_PULLS * (each.owned + each.checked) / max(files, 1)
        return knowledge - each.waiting - each.is_own, zlib.crc32(f"{seed}:{each.id}".encode())

    best = max(with_room, key=merit)
    return ChosenReviewer(best.id, _reason(best, with_room, files))


def _reason(best: Candidate, among: list[Candidate], files: int) -> str:
    """Everyone reads it, so it gives no count of a person's work."""

    def part(count: int) -> str:
        return "its file" if files == 1 else f"{count:,} of its {files:,} files"

    reasons = []
    if best.owned:
        reasons.append(f"code owner of {part(best.owned)}")
    if best.checked:
        reasons.append(f"checked {part(best.checked)} before")
    if len(among) == 1:
        reasons.append("the only one available")
    elif best.waiting == min(each.waiting for each in among):
        reasons.append("nobody available has fewer pulls waiting")
    return "; ".join(reasons) or "has room for it"
