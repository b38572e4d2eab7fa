"""Helpers for commands that run background jobs in the foreground."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from reviewhub.system.jobs import dispatch

MAX_CAUSES = 3


@contextmanager
def quiet_retries() -> Iterator[None]:
    """The command names each cause once, at the end, so the warning for every try is left out."""
    level = dispatch.logger.level
    dispatch.logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        dispatch.logger.setLevel(level)


def in_one_line(causes: list[str]) -> str:
    more = len(causes) - MAX_CAUSES
    return " ".join(causes[:MAX_CAUSES]) + (f" And {more} more." if more > 0 else "")
