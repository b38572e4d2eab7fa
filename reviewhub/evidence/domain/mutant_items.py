"""Checklist items that aim a reviewer at the changed lines that the tests do not hold."""

from collections import defaultdict

from reviewhub.evidence.domain.pull_evidence import Mutation, Survivor
from reviewhub.reviews.domain.checklist import Item

MOST_FILES = 5
_MOST_LINES = 6


def drawn_from(mutation: Mutation | None) -> list[Item]:
    """One a file, the file with most survivors first."""
    by_path = defaultdict(list)
    for survivor in mutation.survivors if mutation else ():
        by_path[survivor.path].append(survivor)
    worst_first = sorted(by_path, key=lambda path: (-_count(by_path[path]), path))
    return [_item(path, by_path[path]) for path in worst_first[:MOST_FILES]]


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
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = [f"{len(lines) - _MOST_LINES + 1} more"]
    *rest, last = lines
    return f"lines {', '.join(rest)} and {last}" if rest else f"line {last}"
