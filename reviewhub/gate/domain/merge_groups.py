"""Which pulls a merge queue's commit contains."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class QueueEntry:
    number: int
    # The commit that the queue made for it, and the one that it was built on.
    sha: str
    parent_sha: str


def members(entries: Sequence[QueueEntry]) -> dict[str, list[int]]:
    """By commit: its own pull, then those ahead of it."""
    by_sha = {entry.sha: entry for entry in entries}
    groups: dict[str, list[int]] = {}
    for sha in by_sha:
        numbers = groups[sha] = []
        entry = by_sha.get(sha)
        while entry and entry.number not in numbers:
            numbers.append(entry.number)
            entry = by_sha.get(entry.parent_sha)
    return groups
