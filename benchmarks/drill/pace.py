"""Holding events back while ReviewHub catches up, so that a slow machine only takes longer."""

import math
import threading
import time
from contextlib import suppress

from benchmarks.drill import stored

TIMEOUT_SECONDS = 180
LARGEST_BACKLOG = 150
MAX_EVENTS_A_SECOND = 25
# After this long, a person works on the revision that the page shows, however old.
WAIT_FOR_HEAD_SECONDS = 3


class Stopped(Exception):
    pass


class Pace:
    def __init__(self, stopping):
        self._stopping, self._door = stopping, threading.Lock()
        self._pulls, self._backlog = {}, 0

    def watch(self, servers):
        while not self._stopping.wait(0.5):
            with suppress(*stored.UNREACHABLE):
                self._pulls, self._backlog = stored.pulls(servers), stored.backlog(servers)

    def await_turn(self, *, after):
        self._pause(after)
        with self._door:
            self.await_backlog(LARGEST_BACKLOG)
            self._pause(1 / MAX_EVENTS_A_SECOND)

    def await_backlog(self, largest):
        self._await(lambda: max(self._backlog - largest, 0), "the backlog did not shrink")

    def await_pull(self, forge, number):
        """Returns the pull's id."""
        key, head = (forge.path, number), forge.head(number)
        # Any other pull that is read brings this one's turn nearer.
        self._await(
            lambda: 0 if key in self._pulls else 1 / (1 + len(self._pulls)),
            f"#{number} was not read",
        )
        deadline = time.monotonic() + WAIT_FOR_HEAD_SECONDS
        while self._pulls[key][1] != head and time.monotonic() < deadline:
            self._pause(0.25)
        return self._pulls[key][0]

    def _await(self, distance, complaint):
        """Until `distance` is 0. Patience starts afresh whenever it is less than ever before."""
        least = math.inf
        while left := distance():
            if left < least:
                least, deadline = left, time.monotonic() + TIMEOUT_SECONDS
            assert time.monotonic() < deadline, f"{complaint} in {TIMEOUT_SECONDS} s"
            self._pause(0.25)

    def _pause(self, seconds):
        if self._stopping.wait(seconds):
            raise Stopped
