"""Entries added up. A tally's counts are one long integer, so adding two takes one step."""

import math
import struct
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from reviewhub.domain import spreads
from reviewhub.domain.figures import JUDGED_LATER, Caught, Figure, Sampled
from reviewhub.domain.findings import Kind, SeenIn, Severity
from reviewhub.domain.report import RISKIEST_PERCENTS, Figures, Riskiest, TierRecord
from reviewhub.domain.spreads import Pool, Spread
from reviewhub.domain.stages import Outcome
from reviewhub.domain.statistics import Rate
from reviewhub.domain.suites import Suite
from reviewhub.domain.tiers import Grade

_PARTS: dict[Figure, Iterable[str]] = {
    Figure.CATCH_RATE: Caught,
    Figure.CATCHES: Caught,
    Figure.CATCH_KINDS: Kind,
    Figure.CATCH_SEVERITIES: Severity,
    Figure.CATCH_PLACES: SeenIn,
    Figure.FINDINGS_NOT_GREEN: Suite,
    Figure.OPEN_RATE: Grade,
    Figure.SIGN_OFFS_WITHOUT_ENVIRONMENT: Grade,
    Figure.CHECKS: Grade,
    Figure.HASTY_SIGN_OFFS: Grade,
    Figure.MERGES: Outcome,
    Figure.ESCAPED_MERGES: Outcome,
    Figure.ESCAPES: Outcome,
    Figure.SAMPLE: (Sampled.DRAWN_WITH_CATCH, Sampled.DRAWN_CLEAN, Sampled.UNCHECKED),
}
# Stored tallies depend on this order, so a new slot goes at the end.
SLOTS = (
    *((str(figure), str(part)) for figure in Figure for part in _PARTS.get(figure, [""])),
    (str(Figure.SAMPLE), str(Sampled.DRAWN_ESCAPED)),
    (str(Figure.SAMPLE), str(Sampled.UNCHECKED_ESCAPED)),
)
_LAYOUT = struct.Struct(f"<{len(SLOTS)}I")
_ONE = {slot: 1 << 32 * position for position, slot in enumerate(SLOTS)}
_JUDGED_AT_ONCE = sum(one * 0xFFFFFFFF for slot, one in _ONE.items() if slot[0] not in JUDGED_LATER)
# One count for each whole score.
_SCORES = struct.Struct("<101I")


class Tally(NamedTuple):
    """As it is stored. The checks and waits are packed spreads of seconds."""

    counts: bytes = b""
    check_microseconds: int = 0
    checks: bytes = b""
    ran_checks: bytes = b""
    waits: bytes = b""
    pull_scores: bytes = b""
    bug_scores: bytes = b""


class Difference:
    """Entries to add to a tally or, with a negative count, to take from it."""

    def __init__(self) -> None:
        self._counts = self._microseconds = self._pull_scores = self._bug_scores = 0
        self._checks: Counter[int] = Counter()
        self._ran_checks: Counter[int] = Counter()
        self._waits: Counter[int] = Counter()

    def add(self, figure: str, part: str, value: float, count: int) -> None:
        self._counts += _ONE[figure, part] * count
        if figure == Figure.CHECKS:
            (self._ran_checks if part == Grade.RAN else self._checks)[int(value + 0.5)] += count
            self._microseconds += round(value * 1e6) * count
        elif figure == Figure.FIRST_CHECKS:
            self._waits[int(value + 0.5)] += count
        # Scores are rounded down, so that "this score or more" picks the same entries.
        elif figure == Figure.RANKED_PULLS:
            self._pull_scores += count << 32 * int(value)
        elif figure == Figure.RANKED_BUGS:
            self._bug_scores += count << 32 * int(value)

    def applied_to(self, tally: Tally) -> Tally:
        return Tally(
            counts=_added(tally.counts, self._counts),
            check_microseconds=tally.check_microseconds + self._microseconds,
            checks=spreads.changed(tally.checks, self._checks),
            ran_checks=spreads.changed(tally.ran_checks, self._ran_checks),
            waits=spreads.changed(tally.waits, self._waits),
            pull_scores=_added(tally.pull_scores, self._pull_scores),
            bug_scores=_added(tally.bug_scores, self._bug_scores),
        )


class Sum:
    """Tallies, or other sums, added up for reading."""

    __slots__ = (
        "bug_scores",
        "checks",
        "counts",
        "micros",
        "pull_scores",
        "ran",
        "recent",
        "waits",
    )

    def __init__(self, parts: Iterable["Sum"] = ()) -> None:
        # `recent` has the counts of what is too recent to judge.
        self.counts = self.recent = self.micros = 0
        self.checks: list[Spread] = []
        self.ran: list[Spread] = []
        self.waits: list[Spread] = []
        self.pull_scores: list[bytes] = []
        self.bug_scores: list[bytes] = []
        for part in parts:
            self.counts += part.counts
            self.recent += part.recent
            self.micros += part.micros
            self.checks += part.checks
            self.ran += part.ran
            self.waits += part.waits
            self.pull_scores += part.pull_scores
            self.bug_scores += part.bug_scores

    @classmethod
    def of(cls, tallies: Sequence[Tally], *, day: date, last_judged_merge: date) -> "Sum":
        total = cls()
        counts, micros, checks, ran, waits, pull_scores, bug_scores = zip(*tallies, strict=True)
        whole = _total(counts)
        total.counts = whole if day <= last_judged_merge else whole & _JUDGED_AT_ONCE
        total.recent, total.micros = whole - total.counts, sum(micros)
        total.checks, total.ran, total.waits = _read(checks), _read(ran), _read(waits)
        total.pull_scores, total.bug_scores = list(pull_scores), list(bug_scores)
        return total

    def figures(self) -> Figures:
        return Figures(
            counts=_by_figure(self.counts),
            check_seconds=self.micros / 1e6,
            median_check_seconds=Pool(self.checks + self.ran).median(),
            median_wait_seconds=Pool(self.waits).median(),
        )

    def record(self, tier: str) -> TierRecord:
        timed = Pool(self.checks)
        figures = Figures(_by_figure(self.counts), self.micros / 1e6)
        return TierRecord(tier, figures, timed.size, timed.median())

    def recent_merges(self) -> dict[str, int]:
        return _by_figure(self.recent).get(Figure.MERGES, {})

    def riskiest(self) -> tuple[Riskiest, ...]:
        pulls, bugs = _from_the_top(self.pull_scores), _from_the_top(self.bug_scores)
        found = []
        for percent in RISKIEST_PERCENTS:
            fitting = bisect_right(pulls, math.ceil(pulls[-1] * percent / 100))
            size = pulls[fitting - 1] if fitting else 0
            if size in (0, pulls[-1]):
                continue
            down = bisect_left(pulls, size)
            shares = Rate(pulls[down], pulls[-1]), Rate(bugs[down], bugs[-1])
            found.append(Riskiest(percent, 100 - down, *shares))
        return tuple(found)


def _total(stored: Iterable[bytes]) -> int:
    return sum(int.from_bytes(each, "little") for each in stored if each)


def _added(stored: bytes, change: int) -> bytes:
    total = _total([stored]) + change
    return total.to_bytes((total.bit_length() + 7) // 8, "little")


def _from_the_top(scores: Iterable[bytes]) -> list[int]:
    """How many have a score of 100 or more, of 99 or more, and so on."""
    counts = _SCORES.unpack(_total(scores).to_bytes(_SCORES.size, "little"))
    return list(accumulate(reversed(counts)))


def _read(packed: Iterable[bytes]) -> list[Spread]:
    return list(map(spreads.read, filter(None, packed)))


def _by_figure(counts: int) -> dict[str, dict[str, int]]:
    found: dict[str, dict[str, int]] = {}
    numbers = _LAYOUT.unpack(counts.to_bytes(_LAYOUT.size, "little"))
    for (figure, part), count in zip(SLOTS, numbers, strict=True):
        if count:
            found.setdefault(figure, {})[part] = count
    return found
