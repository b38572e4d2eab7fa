"""Hiding a recipe's secrets in a log."""

import re
from collections.abc import Iterable

MASK = "***"
# Of a secret's single lines. Hiding every "{" of a JSON key would ruin the log.
SHORTEST_LINE = 8


def masked(text: str, secrets: Iterable[str]) -> str:
    """Each line of a long secret is hidden too, since tools put a prefix before every line."""
    whole = {secret.strip() for secret in secrets} - {""}
    lines = {line.strip() for secret in whole for line in secret.splitlines()}
    hidden = whole | {line for line in lines if len(line) >= SHORTEST_LINE}
    if not hidden:
        return text
    return re.sub("|".join(map(re.escape, sorted(hidden, key=len, reverse=True))), MASK, text)
