"""What a backtest shows: the weekly load, and each tier's share of the bugs beside size's."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from reviewhub.policy.domain.change import counted
from reviewhub.reports.domain.statistics import Rate
from reviewhub.rollout.domain.backtest import Backtest, PastChange
from reviewhub.rollout.domain.estimates import TierCount, weekly_loads

WEEK = timedelta(weeks=1)
LOAD_WEEKS = 12
RECENT_DAYS = 30
FEW_BUGS = 20


@dataclass(frozen=True, slots=True)
class TierFigures:
    name: str
    changes: Rate
    bugs: Rate
    # In as many changes, taken in order of lines added.
    bugs_by_size: Rate


@dataclass(frozen=True, slots=True)
class BacktestFigures:
    agents_only: bool
    # The same changes in two orders, each with the first to be checked first.
    by_risk: Sequence[PastChange]
    by_size: Sequence[PastChange]
    # The highest first.
    tiers: Sequence[TierFigures]
    checks_a_week: float
    weeks: float
    recent: int

    @property
    def bugs(self) -> int:
        return self.tiers[0].bugs.of

    @property
    def noun(self) -> str:
        return "agent change" if self.agents_only else "change"


def figures_of(backtest: Backtest, *, now: datetime) -> BacktestFigures | None:
    """None if no change was placed."""
    placed = [change for change in backtest.changes if change.tier]
    if not placed:
        return None
    names = [tier.name for tier in reversed(backtest.policy.tiers)]
    # A commit's id breaks ties, since it says nothing of bugs.
    by_risk = sorted(placed, key=lambda each: (names.index(each.tier), -each.score, each.sha))
    by_size = sorted(placed, key=lambda each: (-each.lines_added, each.sha))
    bugs, largest, tiers = _bugs(placed), iter(by_size), []
    for name in names:
        own = [change for change in placed if change.tier == name]
        as_many = list(islice(largest, len(own)))
        shares = Rate(len(own), len(placed)), Rate(_bugs(own), bugs), Rate(_bugs(as_many), bugs)
        tiers.append(TierFigures(name, *shares))
    end = backtest.changes[-1].at
    weeks = min(max((end - min(change.at for change in placed)) / WEEK, 1), LOAD_WEEKS)
    lately = (
        TierCount(each.tier, 1, each.minutes) for each in placed if end - each.at <= weeks * WEEK
    )
    checks = sum(load.checks for load in weekly_loads(lately, backtest.policy, weeks=weeks))
    recent = sum(now - change.at < timedelta(days=RECENT_DAYS) for change in placed)
    return BacktestFigures(backtest.agents_only, by_risk, by_size, tiers, checks, weeks, recent)


def findings(figures: BacktestFigures) -> list[str]:
    top, bottom = figures.tiers[0], figures.tiers[-1]
    checks = f"{figures.checks_a_week:,.{0 if figures.checks_a_week >= 10 else 1}f}"
    span = "week" if round(figures.weeks) == 1 else f"{figures.weeks:.0f} weeks"
    load = f"About {checks} checks a week, at the pace of the history's last {span}."
    changes = counted(len(figures.by_risk), figures.noun)
    if not figures.bugs:
        return [load, f"No fix or revert was traced to any of {changes}, so no tier can be judged."]
    return [
        load,
        f"A later fix or revert was traced to {figures.bugs:,} of {changes}.",
        f"The {top.name} tier takes {percent(top.changes)} of the changes, and would have held "
        f"{_of_the_bugs(top.bugs)}. As many of the largest hold {percent(top.bugs_by_size)}.",
        f"The {bottom.name} tier takes {percent(bottom.changes)}, and would have let through "
        f"{_of_the_bugs(bottom.bugs)}. As many of the smallest hold "
        f"{percent(bottom.bugs_by_size)}.",
    ]


def cautions(figures: BacktestFigures) -> list[str]:
    notes = []
    if not figures.agents_only:
        notes.append("Few commits declare an agent, so every change is treated as agent work.")
    if 0 < figures.bugs < FEW_BUGS:
        notes.append(
            f"With only {counted(figures.bugs, 'bug')}, these shares are rough, and cannot "
            "show whether risk or size ranks better."
        )
    if figures.recent:
        notes.append(
            f"Changes of the last {RECENT_DAYS} days ({figures.recent:,} of "
            f"{len(figures.by_risk):,}) have had little time to show their bugs."
        )
    if figures.bugs:
        notes.append(
            "In published studies, such tracing is right about two times in three. It misses fixes "
            "that only add lines. A held change gets a check, which may not find its bug."
        )
    return notes


def tier_rows(figures: BacktestFigures) -> list[tuple[str, ...]]:
    """The first is the heading."""
    rows = [
        (
            tier.name,
            *(f"{x.count:,} ({percent(x)})" for x in (tier.changes, tier.bugs, tier.bugs_by_size)),
        )
        for tier in figures.tiers
    ]
    return [("Tier", f"{figures.noun.capitalize()}s", "Bugs", "Bugs, ranking by size"), *rows]


def as_document(figures: BacktestFigures) -> dict[str, object]:
    return {
        "agents_only": figures.agents_only,
        "changes": len(figures.by_risk),
        "recent_changes": figures.recent,
        "bugs": figures.bugs,
        "checks_a_week": round(figures.checks_a_week, 1),
        "tiers": {
            tier.name: {
                "changes": tier.changes.count,
                "bugs": tier.bugs.count,
                "bugs_by_size": tier.bugs_by_size.count,
            }
            for tier in figures.tiers
        },
        "traced": [
            {"commit": change.sha, "tier": change.tier, "fixed_by": change.fixed_by.sha}
            for change in figures.by_risk
            if change.fixed_by
        ],
        "cautions": cautions(figures),
    }


def percent(rate: Rate) -> str:
    return f"{rate.value or 0:.0%}"


def _of_the_bugs(rate: Rate) -> str:
    return f"{percent(rate)} of the bugs (95% interval {rate.low:.0%} to {rate.high:.0%})"


def _bugs(changes: Sequence[PastChange]) -> int:
    return sum(change.fixed_by is not None for change in changes)
