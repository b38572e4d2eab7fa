"""A report's numbers, before any wording."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from enum import Flag, auto

from reviewhub.core.domain.tiers import Grade
from reviewhub.gate.domain.stages import Outcome
from reviewhub.reports.domain.figures import Caught, Figure, Grouping
from reviewhub.reports.domain.statistics import Rate

OPENED_GRADES = (Grade.OPENED, Grade.STAYED, Grade.INTERACTED)
CAUGHT = (Caught.CONFIRMED, Caught.UNCONFIRMED)
RISKIEST_PERCENTS = (10, 20, 50)


class Withheld(Flag):
    """What a viewer is not shown, since it would give away a colleague's figures."""

    NOTHING = 0
    OPEN_RATE = auto()
    MEDIAN_TIME = auto()
    # With the count of hasty sign-offs. Two totals can be subtracted to leave one check's time.
    TOTAL_TIME = auto()

    def covers(self, figure: str) -> bool:
        if figure == Figure.HASTY_SIGN_OFFS:
            return Withheld.TOTAL_TIME in self
        return figure == Figure.OPEN_RATE and Withheld.OPEN_RATE in self


@dataclass(frozen=True, slots=True)
class Figures:
    """One period of one selection of pulls."""

    # Entries by figure, then by part. Merges too recent for their escapes to be known are left out.
    counts: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    check_seconds: float = 0
    median_check_seconds: float | None = None
    median_wait_seconds: float | None = None
    withheld: Withheld = Withheld.NOTHING
    # The merges that `counts` leaves out, and those of them with an escape so far, by outcome.
    recent_merges: Mapping[str, int] = field(default_factory=dict)
    recent_escaped: Mapping[str, int] = field(default_factory=dict)

    def without(self, withheld: Withheld) -> "Figures":
        if not withheld:
            return self
        median = None if Withheld.MEDIAN_TIME in withheld else self.median_check_seconds
        return replace(
            self,
            counts={name: each for name, each in self.counts.items() if not withheld.covers(name)},
            check_seconds=0 if Withheld.TOTAL_TIME in withheld else self.check_seconds,
            median_check_seconds=median,
            withheld=withheld,
        )

    def count(self, figure: Figure, *parts: str) -> int:
        """Of all its parts, if none is given."""
        by_part = self.counts.get(figure, {})
        return sum(by_part.get(part, 0) for part in parts) if parts else sum(by_part.values())

    def rate(self, figure: Figure, *parts: str) -> Rate:
        return Rate(self.count(figure, *parts), self.count(figure))

    @property
    def catch_rate(self) -> Rate:
        return self.rate(Figure.CATCH_RATE, *CAUGHT)

    @property
    def confirmed_catch_rate(self) -> Rate:
        return self.rate(Figure.CATCH_RATE, Caught.CONFIRMED)

    @property
    def open_rate(self) -> Rate:
        return self.rate(Figure.OPEN_RATE, *OPENED_GRADES)

    @property
    def catches(self) -> int:
        return self.count(Figure.CATCHES)

    @property
    def confirmed_catches(self) -> int:
        return self.count(Figure.CATCHES, Caught.CONFIRMED)

    @property
    def findings_not_green(self) -> int:
        return self.count(Figure.FINDINGS_NOT_GREEN)

    @property
    def sign_offs_without_environment(self) -> int:
        return self.count(Figure.SIGN_OFFS_WITHOUT_ENVIRONMENT)

    @property
    def checks(self) -> int:
        return self.count(Figure.CHECKS)

    @property
    def median_minutes(self) -> float | None:
        return None if self.median_check_seconds is None else self.median_check_seconds / 60

    @property
    def total_minutes(self) -> float | None:
        return None if Withheld.TOTAL_TIME in self.withheld else self.check_seconds / 60

    @property
    def minutes_per_catch(self) -> float | None:
        total = self.total_minutes
        return total / self.catches if total is not None and self.catches else None

    def escape_rate(self, *outcomes: Outcome) -> Rate:
        escaped = self.count(Figure.ESCAPED_MERGES, *outcomes)
        return Rate(escaped, self.count(Figure.MERGES, *outcomes))

    def escape_rate_so_far(self, *outcomes: str) -> Rate:
        """Of the merges that are too recent for `escape_rate`."""
        chosen = outcomes or self.recent_merges
        escaped = sum(self.recent_escaped.get(outcome, 0) for outcome in chosen)
        return Rate(escaped, sum(self.recent_merges.get(outcome, 0) for outcome in chosen))

    @property
    def bypasses(self) -> int:
        """These count at once, without waiting for their escapes to be known."""
        recent = self.recent_merges.get(Outcome.BYPASSED, 0)
        return self.count(Figure.MERGES, Outcome.BYPASSED) + recent

    @property
    def is_empty(self) -> bool:
        return not any(any(by_part.values()) for by_part in self.counts.values())


@dataclass(frozen=True, slots=True)
class Week:
    # Monday to Sunday, cut to the period.
    since: date
    until: date
    figures: Figures


@dataclass(frozen=True, slots=True)
class Group:
    # What the grouping's filter takes to pick this group; empty for what is in no group.
    key: str
    name: str
    figures: Figures
    # With an empty key: what its entries lack, if not the grouping's own value.
    lacks: Grouping | None = None
    # A team's members whose work counts in another row too.
    shared: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Riskiest:
    """A tie that does not fit in the cut is left out, so `pulls` can be under `percent`."""

    percent: int
    min_score: int
    pulls: Rate
    bugs: Rate


@dataclass(frozen=True, slots=True)
class TierRecord:
    """One tier over the days that advice looks at."""

    tier: str
    # Without medians.
    figures: Figures
    # These leave out checks of grade `ran`.
    timed_checks: int
    median_check_seconds: float | None

    def without(self, withheld: Withheld) -> "TierRecord":
        median = None if Withheld.MEDIAN_TIME in withheld else self.median_check_seconds
        return replace(self, figures=self.figures.without(withheld), median_check_seconds=median)


@dataclass(frozen=True, slots=True)
class Report:
    figures: Figures
    # The period of the same length just before.
    before: Figures
    weeks: tuple[Week, ...]
    tiers: tuple[Group, ...]
    # Empty unless a grouping was asked for.
    groups: tuple[Group, ...]
    riskiest: tuple[Riskiest, ...]
    records: tuple[TierRecord, ...]
    # False until a first escape is confirmed.
    tracks_escapes: bool

    @property
    def weeks_in_use(self) -> float:
        """From the first week with a check, and one at least."""
        first = next((week for week in self.weeks if week.figures.checks), self.weeks[0])
        return max(((self.weeks[-1].until - first.since).days + 1) / 7, 1)
