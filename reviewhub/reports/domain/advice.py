"""Whether checking a tier pays, and whether its checks look real."""

import math
from dataclasses import dataclass
from enum import StrEnum

from reviewhub.core.domain.tiers import Grade
from reviewhub.reports.domain.figures import HASTY_SECONDS, Figure
from reviewhub.reports.domain.report import OPENED_GRADES, TierRecord
from reviewhub.reports.domain.statistics import Rate

MIN_CASES = 20
MIN_PULLS_WITH_CATCHES = 3
LOWEST_OPEN_RATE = 0.5
LONGEST_MEDIAN_SECONDS = 15 * 60
# Beyond this, a rate is too near break-even for a forecast to mean anything.
MAX_PULLS_FORECAST = 20_000


class Conclusion(StrEnum):
    EARNING = "Earning its place"
    CHECK_MORE = "Check more of these"
    CONSIDER_SAMPLING = "Consider sampling"
    INCONCLUSIVE = "Inconclusive"


@dataclass(frozen=True, slots=True)
class Advice:
    record: TierRecord
    # As a share, from 0 to 1.
    break_even: float
    is_sampled: bool
    # A sampled pull is held to the tier above, so the highest tier cannot be sampled.
    is_highest: bool = False
    # The tier's checked pulls, in the report's period.
    pulls_per_week: float = 0

    @property
    def rate(self) -> Rate:
        return self.record.figures.confirmed_catch_rate

    @property
    def conclusion(self) -> Conclusion:
        return conclude(self.rate, self.break_even, is_sampled=self.is_sampled)

    @property
    def open_rate(self) -> Rate:
        """The rate without checks of grade `ran`."""
        opened = self.record.figures.count(Figure.OPEN_RATE, *OPENED_GRADES)
        return Rate(opened, opened + self.record.figures.count(Figure.OPEN_RATE, Grade.NONE))

    @property
    def is_seldom_opened(self) -> bool:
        rate = self.open_rate
        return rate.of >= MIN_CASES and rate.count < LOWEST_OPEN_RATE * rate.of

    @property
    def is_hasty(self) -> bool:
        return self._median is not None and self._median < HASTY_SECONDS

    @property
    def is_rubber_stamp(self) -> bool:
        return self.is_seldom_opened or self.is_hasty

    @property
    def is_scope_creep(self) -> bool:
        return self._median is not None and self._median > LONGEST_MEDIAN_SECONDS

    @property
    def _median(self) -> float | None:
        is_enough = self.record.timed_checks >= MIN_CASES
        return self.record.median_check_seconds if is_enough else None


def conclude(rate: Rate, break_even: float, *, is_sampled: bool = False) -> Conclusion:
    """`rate` is of pulls with a confirmed catch."""
    is_enough = rate.of >= MIN_CASES and rate.count >= MIN_PULLS_WITH_CATCHES
    if is_enough and rate.low > break_even:
        return Conclusion.CHECK_MORE if is_sampled else Conclusion.EARNING
    return Conclusion.CONSIDER_SAMPLING if rate.high < break_even else Conclusion.INCONCLUSIVE


def settled_at(rate: Rate, break_even: float) -> Rate | None:
    """How many pulls it would take, at the same catch rate, to reach a conclusion."""

    def grown(pulls: int) -> Rate:
        # Rounded towards break-even, so that the forecast promises no more than the rate does.
        rounded = math.floor if rate.count > break_even * rate.of else math.ceil
        return Rate(rounded(rate.count * pulls / rate.of) if rate.of else 0, pulls)

    def is_settled(pulls: int) -> bool:
        return conclude(grown(pulls), break_even) is not Conclusion.INCONCLUSIVE

    too_few, enough = rate.of, rate.of + MAX_PULLS_FORECAST
    if not is_settled(enough):
        return None
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if is_settled(middle) else (middle, enough)
    return grown(enough)
