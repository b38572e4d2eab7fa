"""What a weekly budget of hours buys.

Each recent pull is taken to cost the minutes, second looks included, and to hold bugs at the rate
of the checked pulls with scores like its own. A plan's hours and bugs are the sums over the pulls
that it would check, which include all that a rule holds in a tier. The proposal is the largest
share that fits the budget, and what is left raises the sampling rate.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from reviewhub.core.domain.tiers import Tier
from reviewhub.policy.domain.edits import edited
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.shares import RecentScores, fixed_cut_offs
from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.domain.report import Figures
from reviewhub.reports.domain.sentences import duration

MIN_HOURS, MAX_HOURS = 0.1, 10_000
ASSUMED_MINUTES = 5
# Each band counts as if it also had this many average pulls, so a lucky few prove nothing.
PRIOR_PULLS = 5
SHARE_PERCENTS = (1, 2, *range(5, 100, 5))
# Never none: only a sample shows what the unchecked pulls hold.
SAMPLE_PERCENTS = tuple(range(5, 101, 5))
# A plan that fills the budget is a little over it every other week.
_MARGIN = 1.1
# Of the tier below, for a tier that has had no share.
_USUAL_PART = 0.25


@dataclass(frozen=True, slots=True)
class CheckedPull:
    score: float
    # Of all its checks, for each sign-off that it needed.
    minutes: float
    had_bug: bool
    # The others were closed. Their minutes and bugs are spread over the merged ones.
    is_merged: bool = True


@dataclass(frozen=True, slots=True)
class ScoredPull:
    score: float
    # The position of the lowest tier that its rules allow.
    lowest_rank: int = 0


@dataclass(frozen=True, slots=True)
class RepositoryPulls:
    name: str
    # Its tiers' shares are shares of these.
    recent: RecentScores
    pulls: Sequence[ScoredPull]
    is_enforced: bool = True


@dataclass(frozen=True, slots=True)
class Workload:
    repositories: Sequence[RepositoryPulls]
    # How many pulls a week each of those stands for.
    weekly: float
    checked: Sequence[CheckedPull]
    # The share of signed-off pulls that are checked again.
    checked_again: float = 0


@dataclass(frozen=True, slots=True)
class ScoreBand:
    """Bands start at the tiers' fixed scores, which no plan moves."""

    min_score: float
    checked: int
    with_bug: int
    minutes: float
    bug_rate: float


@dataclass(frozen=True, slots=True)
class Plan:
    # Of the lowest tier that needs a sign-off, with those above it.
    share_percent: int
    # Of the tier below that.
    sample_percent: int


@dataclass(frozen=True, slots=True)
class BudgetForecast:
    """A week under a plan, or with none under the policy in force."""

    plan: Plan | None
    pulls: float
    hours: float
    # Of the bugs that checking every pull would find.
    reached: float


@dataclass(frozen=True, slots=True)
class BudgetOutlook:
    bands: tuple[ScoreBand, ...]
    today: BudgetForecast
    # By hours. Empty if the tiers leave nothing to plan.
    curve: tuple[BudgetForecast, ...]
    # If no plan fits the budget, the cheapest.
    proposal: BudgetForecast | None

    @property
    def checked(self) -> int:
        return sum(band.checked for band in self.bands)

    @property
    def with_bug(self) -> int:
        return sum(band.with_bug for band in self.bands)


def outlook(workload: Workload, policy: Policy, hours: float | None) -> BudgetOutlook:
    bands = score_bands(workload.checked, policy.tiers)

    def forecasts(plans: Sequence[Plan]) -> Iterator[BudgetForecast]:
        for plan in plans:
            # A share can clash with that of a lower tier.
            with suppress(ValueError):
                yield _forecast(workload, bands, with_plan(policy, plan), plan)

    def sampling(base: BudgetForecast) -> list[BudgetForecast]:
        assert base.plan is not None
        return list(forecasts([Plan(base.plan.share_percent, each) for each in SAMPLE_PERCENTS]))

    today = _forecast(workload, bands, policy, None)
    by_share = list(forecasts([Plan(each, SAMPLE_PERCENTS[0]) for each in SHARE_PERCENTS]))
    if not by_share:
        return BudgetOutlook(bands, today, (), None)
    steps = _distinct(by_share, policy)
    curve = (*steps, *_distinct(sampling(steps[-1]), policy)[1:])
    if hours is None:
        return BudgetOutlook(bands, today, curve, None)
    rates = _distinct(sampling(_most_within(steps, hours)), policy)
    return BudgetOutlook(bands, today, curve, _most_within(rates, hours))


def enforced_today(workload: Workload, policy: Policy) -> BudgetForecast:
    """An observed repository asks nobody for a check yet."""
    enforced = [each for each in workload.repositories if each.is_enforced]
    bands = score_bands(workload.checked, policy.tiers)
    return _forecast(replace(workload, repositories=enforced), bands, policy, None)


def score_bands(checked: Sequence[CheckedPull], tiers: Sequence[Tier]) -> tuple[ScoreBand, ...]:
    merged = sum(each.is_merged for each in checked)
    minutes = sum(each.minutes for each in checked)
    usual_minutes = minutes / merged if merged and minutes else ASSUMED_MINUTES
    usual_rate = sum(each.had_bug for each in checked) / max(merged, 1)
    cut_offs, bands = fixed_cut_offs(tiers), []
    for rank, tier in enumerate(tiers):
        own = [each for each in checked if cut_offs.rank_of(each.score) == rank]
        pulls = sum(each.is_merged for each in own) + PRIOR_PULLS
        with_bug = sum(each.had_bug for each in own)
        spent = sum(each.minutes for each in own) + PRIOR_PULLS * usual_minutes
        rate = (with_bug + PRIOR_PULLS * usual_rate) / pulls
        bands.append(ScoreBand(tier.min_score, len(own), with_bug, spent / pulls, rate))
    return tuple(bands)


def with_plan(policy: Policy, plan: Plan) -> Policy:
    """Higher tiers keep their proportion. No tier's requirements change. Raises ValueError."""
    tiers, first = list(policy.tiers), _first_checked(policy)
    if not first:
        raise ValueError("A budget needs a tier with sign-offs above one without.")
    tiers[first - 1] = tiers[first - 1].model_copy(
        update={"sample_rate": plan.sample_percent / 100}
    )
    share = plan.share_percent / 100
    for rank in range(first, len(tiers)):
        own, below = policy.tiers[rank].top_share, policy.tiers[rank - 1].top_share
        if rank > first:
            share *= own / below if own and below else _USUAL_PART
        tiers[rank] = tiers[rank].model_copy(update={"top_share": max(round(share, 3), 0.001)})
    return edited(policy, "", tiers=tuple(tiers))


def overload(week: Figures, hours: float | None) -> str:
    """Says that the week's load outgrew the budget; empty if it did not.

    A team that stops when its hours are spent shows no overtime, so the backlog counts too.
    """
    if hours is None or week.total_minutes is None:
        return ""
    came, cleared = week.count(Figure.BACKLOG_IN), week.count(Figure.BACKLOG_OUT)
    per_pull = week.total_minutes / cleared if cleared and week.checks else ASSUMED_MINUTES
    load = (week.total_minutes + max(came - cleared, 0) * per_pull) / 60
    if load <= hours * _MARGIN:
        return ""
    return f"Last week's load was about {in_words(load)}, and the budget is {in_words(hours)}."


def in_words(hours: float) -> str:
    return duration(round(hours * 60) * 60 or round(hours * 3600))


def _first_checked(policy: Policy) -> int:
    return next((rank for rank, tier in enumerate(policy.tiers) if tier.sign_offs), 0)


def _forecast(
    workload: Workload, bands: Sequence[ScoreBand], policy: Policy, plan: Plan | None
) -> BudgetForecast:
    band_starts = fixed_cut_offs(policy.tiers)
    # With no bug known, every pull is taken to be as likely to have one.
    is_even = not any(band.bug_rate for band in bands)
    pulls = minutes = reached = bugs = 0.0
    for repository in workload.repositories:
        own = policy.for_repository(repository.name)
        cut_offs = repository.recent.cut_offs(own.tiers)
        sign_offs = [own.terms(tier.name, is_drawn=True).sign_offs for tier in own.tiers]
        for pull in repository.pulls:
            rank = max(cut_offs.rank_of(pull.score), pull.lowest_rank)
            chance = 1 if own.tiers[rank].sign_offs else own.tiers[rank].sample_rate
            band = bands[band_starts.rank_of(pull.score)]
            rate = 1 if is_even else band.bug_rate
            pulls += chance
            minutes += chance * (sign_offs[rank] + workload.checked_again) * band.minutes
            reached += chance * rate
            bugs += rate
    weekly = workload.weekly
    return BudgetForecast(
        plan, pulls * weekly, minutes * weekly / 60, reached / bugs if bugs else 0
    )


def _distinct(forecasts: Sequence[BudgetForecast], policy: Policy) -> list[BudgetForecast]:
    """By hours. Of plans that come to the same, the one nearest to the share in force."""
    present = 100 * (policy.tiers[_first_checked(policy)].top_share or 0.5)
    kept: dict[float, BudgetForecast] = {}
    for each in sorted(
        forecasts, key=lambda f: abs(f.plan.share_percent - present) if f.plan else 0
    ):
        kept.setdefault(round(each.hours, 9), each)
    return [kept[hours] for hours in sorted(kept)]


def _most_within(by_hours: Sequence[BudgetForecast], hours: float) -> BudgetForecast:
    return next((each for each in reversed(by_hours) if fits(each, hours)), by_hours[0])


def fits(forecast: BudgetForecast, hours: float) -> bool:
    return round(forecast.hours, 9) <= hours
