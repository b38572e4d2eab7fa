"""The drill's own record of what it did and what it was told. Times are Unix seconds."""

import threading
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


class Place(NamedTuple):
    """A pull at one head and base: a revision, as the forge knows it."""

    number: int
    sha: str
    base: str


class Change(NamedTuple):
    is_agent_work: bool
    # (path, content) pairs. The drill only ever adds files, so equal sets are equal diffs.
    files: frozenset


@dataclass
class Act:
    """A form that a person sent. Those on one pull never overlap."""

    kind: str
    number: int
    person: str
    revision_id: int
    # A finding's title, also for its fix and its issue, or a waiver's reason.
    text: str = ""
    is_blocker: bool = False
    # For a visit: the commit at which CI last said that the environment was ready.
    ready_sha: str = ""
    sent_at: float = 0
    answered_at: float = 0
    is_acknowledged: bool = False
    # An attempt got no clear answer, so it may have been stored all the same.
    is_in_doubt: bool = False


class Write(NamedTuple):
    at: float
    sha: str
    state: str
    was_applied: bool


@dataclass
class Ledger:
    changes: dict[Place, Change] = field(default_factory=dict)
    # Where each pull that is open on the forge stands.
    open_pulls: dict[int, Place] = field(default_factory=dict)
    acts: list[Act] = field(default_factory=list)
    acknowledged_webhooks: set[str] = field(default_factory=set)
    # Every status that ReviewHub sent, whatever the forge did with it.
    writes: list[Write] = field(default_factory=list)
    counts: dict[str, Counter] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _pull_locks: dict[int, threading.Lock] = field(default_factory=dict)

    def lock_of(self, number):
        with self._lock:
            return self._pull_locks.setdefault(number, threading.Lock())

    def count(self, group, name):
        with self._lock:
            self.counts.setdefault(group, Counter())[name] += 1

    def total(self, group):
        with self._lock:
            return self.counts.get(group, Counter()).total()
