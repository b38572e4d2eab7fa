"""The questions that a reviewer answers."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

MOST_REQUIRED = 7


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    # Where it came from, in words; empty for the policy's own questions.
    source: str = ""
    required: bool = True

    @property
    def key(self) -> str:
        """The same for the same question, so answers can follow it to another revision."""
        return hashlib.sha256(self.text.encode()).hexdigest()[:12]


def assemble(items: Iterable[Item]) -> list[Item]:
    """Each question once, in order, with those past the limit made optional."""
    kept: dict[str, Item] = {}
    required = 0
    for item in items:
        if item.key not in kept:
            is_required = item.required and required < MOST_REQUIRED
            required += is_required
            kept[item.key] = replace(item, required=is_required)
    return list(kept.values())


def combine(
    policy: list[Item], intent: Iterable[Item], rules: list[Item], mutants: Sequence[Item] = ()
) -> list[Item]:
    """The policy's questions, then the intent's, then those of rules and surviving mutants.

    One required place is kept for each of the last two, so that no wording of a ticket or
    description can fold away the question about payments, or about what the tests miss.
    """
    room = MOST_REQUIRED - sum(item.required for item in policy) - bool(rules) - bool(mutants)
    drawn = (replace(item, required=place < room) for place, item in enumerate(intent))
    return assemble([*policy, *drawn, *rules[:1], *mutants[:1], *rules[1:], *mutants[1:]])
