"""Tiers by share: where each tier starts, given the scores of a repository's recent agent pulls."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf, nextafter

from reviewhub.core.domain.tiers import Tier

RECENT_PULLS = 200
MIN_PULLS = 30
# A share starts a tier no lower than this part of its min_score. Otherwise, in a repository of
# trivial pulls, the least trivial would be high.
_LOWEST_START = 0.75


@dataclass(frozen=True, slots=True)
class CutOffs:
    # The score from which each tier starts, lowest tier first.
    starts: tuple[float, ...]
    # The scores that 1 to 9 in 10 recent pulls do not exceed. Empty while too few are known.
    deciles: tuple[float, ...] = ()

    def rank_of(self, score: float) -> int:
        """The position of the highest tier that the score reaches."""
        return max(rank for rank, start in enumerate(self.starts) if score >= start)

    def tenths_below(self, score: float) -> int | None:
        """How many in 10 recent pulls scored lower."""
        return bisect_left(self.deciles, score) if self.deciles else None


class RecentScores:
    """The scores of one repository's last merged agent pulls, all by the same policy."""

    def __init__(self, oldest_first: Iterable[float] = ()) -> None:
        self._scores = deque(oldest_first, maxlen=RECENT_PULLS)

    def add(self, score: float) -> None:
        self._scores.append(score)

    def cut_offs(self, tiers: Sequence[Tier]) -> CutOffs:
        if len(self._scores) < MIN_PULLS:
            return fixed_cut_offs(tiers)
        ordered = sorted(self._scores)
        return CutOffs(
            starts=tuple(_start(tier, ordered) for tier in tiers),
            deciles=tuple(ordered[(len(ordered) * tenths - 1) // 10] for tenths in range(1, 10)),
        )


def fixed_cut_offs(tiers: Sequence[Tier]) -> CutOffs:
    return CutOffs(tuple(tier.min_score for tier in tiers))


def _start(tier: Tier, ordered: Sequence[float]) -> float:
    if tier.top_share is None:
        return tier.min_score
    below = len(ordered) * (1 - tier.top_share)
    start = ordered[min(int(below), len(ordered) - 1)]
    # Pulls with equal scores stay together, on the side where most of them fall.
    if (bisect_left(ordered, start) + bisect_right(ordered, start)) / 2 < below:
        start = nextafter(start, inf)
    return max(start, tier.min_score * _LOWEST_START)
