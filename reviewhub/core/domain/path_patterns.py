"""Paths written as in .gitignore, matched without regard to case."""

import re
from collections.abc import Callable
from functools import lru_cache

from pathspec import GitIgnoreSpec


@lru_cache(maxsize=256)
def path_matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Raises ValueError for patterns that are malformed or could match nothing."""
    if all(pattern.startswith(("!", "#")) for pattern in patterns):
        raise ValueError('these patterns match nothing; put "*" before those that start with "!"')
    try:
        spec = GitIgnoreSpec.from_lines(pattern.lower() for pattern in patterns)
    except (ValueError, re.error) as error:
        raise ValueError(f"{error}; write it as in .gitignore, with / between folders") from error

    @lru_cache(maxsize=4096)
    def matches(path: str) -> bool:
        return spec.match_file(path.lower())

    return matches
