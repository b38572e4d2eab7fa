"""Pruning in short turns, so that no writer waits long for it."""

import time

from reviewhub.system.actions import pruning

# What is left waits for the next run.
LONGEST_SECONDS = 60
PAUSE_SECONDS = 0.1


def prune() -> None:
    deadline = time.monotonic() + LONGEST_SECONDS
    while pruning.prune_some() and time.monotonic() < deadline:
        time.sleep(PAUSE_SECONDS)
