"""Validating the fields of contracts and critical paths."""

from collections.abc import Sequence

from reviewhub.core.actions.errors import Refused, cleaned
from reviewhub.core.domain.file_kinds import path_matcher
from reviewhub.evidence.domain.contracts import ContractKind

MAX_LINES = 100
# Each run of stars multiplies the time that a path which nearly matches can take.
MAX_WILDCARDS = 4
SHORTEST_BEGINNING = 4


def name(text: str) -> str:
    return " ".join(cleaned(text, name="The name", limit=200, if_empty="Give it a name.").split())


def requirement(text: str) -> str:
    return cleaned(text, name="The requirement", limit=4000, if_empty="Say what must always hold.")


def reason(text: str) -> str:
    return cleaned(text, name="The reason", limit=500, if_empty="Say why it is retired.")


def kind(text: str) -> str:
    if text not in tuple(ContractKind):
        raise Refused("A contract is a property test, a check of a formal spec or a browser test.")
    return str(text)


def file(text: str) -> str:
    path = cleaned(text, name="The file's path", limit=500).removeprefix("./").lstrip("/")
    is_odd = {"", ".", ".."} & set(path.split("/")) or "\\" in path or not path.isprintable()
    if path and is_odd:
        raise Refused("Write the file's path from the repository's root, as tests/test_prices.py.")
    return path


def tests(lines: Sequence[str]) -> list[str]:
    names = _lines(lines, "test name", limit=500)
    for each in names:
        if each.endswith("*") and len(each.rstrip("*")) < SHORTEST_BEGINNING:
            raise Refused(f"“{each}” would take in tests that are not this contract's.")
    return names


def patterns(lines: Sequence[str]) -> list[str]:
    found = _lines(lines, "path pattern", limit=300)
    for each in found:
        if each.replace("**", "*").count("*") > MAX_WILDCARDS:
            raise Refused(f"“{each}” has more than {MAX_WILDCARDS} wildcards.")
    try:
        if found:
            path_matcher(tuple(found))
    except ValueError as error:
        raise Refused(f"These paths cannot be used: {error}.") from None
    return found


def _lines(lines: Sequence[str], noun: str, *, limit: int) -> list[str]:
    each_cleaned = (cleaned(line, name=f"A {noun}", limit=limit) for line in lines)
    found = list(dict.fromkeys(filter(None, each_cleaned)))
    if len(found) > MAX_LINES:
        raise Refused(f"There are {len(found):,} {noun}s; the most is {MAX_LINES}.")
    return found
