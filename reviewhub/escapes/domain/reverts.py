"""Recognising a commit that undoes another."""

import re

SHORTEST_SHA = 7

_SUBJECT = re.compile(r"revert(s|ed|ing)?(?![\w-])", re.IGNORECASE)
_NAMED = re.compile(
    rf"^[ \t]*This reverts commit ([0-9a-f]{{{SHORTEST_SHA},64}})\b", re.IGNORECASE | re.MULTILINE
)


def is_revert(message: str) -> bool:
    return bool(_SUBJECT.match(message) or _NAMED.search(message))


def reverted_shas(message: str) -> list[str]:
    """They may be abbreviated."""
    return [sha.lower() for sha in _NAMED.findall(message)]
