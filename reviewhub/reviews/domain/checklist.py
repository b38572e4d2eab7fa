"""The questions that a reviewer answers."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from reviewhub.evidence.domain.pull_evidence import Mutation, Survivor

MAX_REQUIRED = 7
MAX_FILES = 5
_MAX_LINES = 6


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
            is_required = item.required and required < MAX_REQUIRED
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
    room = MAX_REQUIRED - sum(item.required for item in policy) - bool(rules) - bool(mutants)
    drawn = (replace(item, required=place < room) for place, item in enumerate(intent))
    return assemble([*policy, *drawn, *rules[:1], *mutants[:1], *rules[1:], *mutants[1:]])


def drawn_from_mutants(mutation: Mutation | None) -> list[Item]:
    """One question per file, the file with most surviving mutants first."""
    by_path = defaultdict(list)
    for survivor in mutation.survivors if mutation else ():
        by_path[survivor.path].append(survivor)
    worst_first = sorted(by_path, key=lambda path: (-_count(by_path[path]), path))
    return [_item(path, by_path[path]) for path in worst_first[:MAX_FILES]]


def _item(path: str, survivors: list[Survivor]) -> Item:
    # The text names no line, so the question and its answers outlast a further shard or a push.
    count = _count(survivors)
    return Item(
        f"The tests missed mistakes planted in {path}. "
        "Is what changed there right when you try it, also at its limits?",
        f"{count:,} surviving mutant{'s' * (count != 1)} on {_lines(survivors)}",
    )


def _count(survivors: list[Survivor]) -> int:
    return sum(each.count for each in survivors)


def _lines(survivors: list[Survivor]) -> str:
    lines = [str(line) for line in sorted({each.line for each in survivors})]
    if len(lines) > _MAX_LINES:
        lines[_MAX_LINES - 1 :] = [f"{len(lines) - _MAX_LINES + 1} more"]
    *rest, last = lines
    return f"lines {', '.join(rest)} and {last}" if rest else f"line {last}"
