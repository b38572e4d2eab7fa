"""Entries added up, and the figures that follow from the totals."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate

from reviewhub.core.domain.tiers import LOCAL_RUNS
from reviewhub.reports.domain.figures import SCORED_FIGURES, Figure
from reviewhub.reports.domain.report import RISKIEST_PERCENTS, Figures, Riskiest, TierRecord
from reviewhub.reports.domain.statistics import Rate

# A part, a whole value, how many entries have both, and the microseconds that their checks took.
Tally = tuple[str, int, int, int]


def whole_value(figure: str, value: float) -> int:
    """The second or score under which an entry is counted; 0 where only its count matters."""
    if figure in (Figure.CHECKS, Figure.FIRST_CHECKS):
        return int(value + 0.5)
    # Rounded down, so that "this score or more" picks the same entries.
    return int(value) if figure in SCORED_FIGURES else 0


def microseconds(figure: str, value: float) -> int:
    """Whole numbers, so that taking a check away leaves no rounding error behind."""
    return round(value * 1e6) if figure == Figure.CHECKS else 0


class Sum:
    """The tallies of some days and pulls, by figure."""

    def __init__(self, parts: Iterable["Sum"] = ()) -> None:
        self.tallies: dict[str, list[Tally]] = defaultdict(list)
        self.too_recent: dict[str, list[Tally]] = defaultdict(list)
        for part in parts:
            for figure, tallies in part.tallies.items():
                self.tallies[figure] += tallies
            for figure, tallies in part.too_recent.items():
                self.too_recent[figure] += tallies

    def figures(self) -> Figures:
        return Figures(
            counts=self._counts(),
            check_seconds=self._check_seconds(),
            median_check_seconds=median(_by_value(self.tallies[Figure.CHECKS])),
            median_wait_seconds=median(_by_value(self.tallies[Figure.FIRST_CHECKS])),
            recent_merges=_by_part(self.too_recent[Figure.MERGES]),
            recent_escaped=_by_part(self.too_recent[Figure.ESCAPED_MERGES]),
        )

    def record(self, tier: str) -> TierRecord:
        timed = _by_value(each for each in self.tallies[Figure.CHECKS] if each[0] not in LOCAL_RUNS)
        figures = Figures(self._counts(), self._check_seconds())
        return TierRecord(tier, figures, sum(timed.values()), median(timed))

    def riskiest(self) -> tuple[Riskiest, ...]:
        pulls = _from_the_top(self.tallies[Figure.RANKED_PULLS])
        bugs = _from_the_top(self.tallies[Figure.RANKED_BUGS])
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

    def _counts(self) -> dict[str, dict[str, int]]:
        return {figure: _by_part(tallies) for figure, tallies in self.tallies.items() if tallies}

    def _check_seconds(self) -> float:
        return sum(micros for _, _, _, micros in self.tallies[Figure.CHECKS]) / 1e6


def median(histogram: Mapping[int, int]) -> float | None:
    """`histogram` says how often each value occurs."""
    if not histogram:
        return None
    values = sorted(histogram)
    up_to = list(accumulate(histogram[value] for value in values))
    lower = values[bisect_left(up_to, (up_to[-1] + 1) // 2)]
    upper = values[bisect_left(up_to, up_to[-1] // 2 + 1)]
    return lower if lower == upper else (lower + upper) / 2


def _by_part(tallies: Iterable[Tally]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for part, _, count, _ in tallies:
        counts[part] = counts.get(part, 0) + count
    return counts


def _by_value(tallies: Iterable[Tally]) -> dict[int, int]:
    counts: dict[int, int] = {}
    for _, value, count, _ in tallies:
        counts[value] = counts.get(value, 0) + count
    return counts


def _from_the_top(tallies: Iterable[Tally]) -> list[int]:
    """How many have a score of 100 or more, of 99 or more, and so on."""
    counts = _by_value(tallies)
    return list(accumulate(counts.get(score, 0) for score in range(100, -1, -1)))
