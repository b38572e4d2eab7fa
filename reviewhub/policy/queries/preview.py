"""What a draft policy would change. It covers every repository, so it is for admins only."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from reviewhub.core.domain.tiers import Tier
from reviewhub.core.queries import repositories
from reviewhub.models import Escape, Finding
from reviewhub.policy.domain import backtest
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.shares import CutOffs
from reviewhub.policy.queries import cut_offs, moves, policies
from reviewhub.policy.queries import past as past_queries
from reviewhub.policy.queries.moves import Moves
from reviewhub.policy.queries.past import Catch, Past


@dataclass(frozen=True, slots=True)
class WeeklyChecks:
    tier: str
    now: float
    draft: float


@dataclass(frozen=True, slots=True)
class Miss:
    """A catch or escape on a pull that the draft would not have been sure to send to a check."""

    finding: Finding | Escape
    # None where the draft would not have taken it for agent work.
    tier: Tier | None
    # The policy in force would have sent it.
    is_new: bool

    @property
    def spot_check_percent(self) -> float:
        return 100 * self.tier.sample_rate if self.tier else 0


@dataclass(frozen=True, slots=True)
class PolicyPreview:
    is_unchanged: bool
    open: Moves
    past: Past
    weekly: tuple[WeeklyChecks, ...]
    misses: tuple[Miss, ...]
    unchecked_escapes: tuple[Miss, ...]

    @property
    def checks_now(self) -> float:
        return sum(row.now for row in self.weekly)

    @property
    def checks_with_draft(self) -> float:
        return sum(row.draft for row in self.weekly)

    @property
    def missed_now(self) -> int:
        return sum(not _is_checked(catch.tier_now) for catch in self.past.backtest.catches)

    @property
    def escapes_unchecked_now(self) -> int:
        return sum(not _is_checked(escape.tier_now) for escape in self.past.backtest.escapes)

    @property
    def are_merges_capped(self) -> bool:
        return len(self.past.backtest.merged) < self.past.merged

    @property
    def are_catches_capped(self) -> bool:
        return len(self.past.backtest.catches) < self.past.caught


def of(draft: Policy) -> PolicyPreview:
    """Writes nothing."""
    in_force = policies.in_force()
    past = past_queries.recent(in_force.line_patterns | draft.line_patterns)
    is_unchanged = draft == in_force
    now = past.backtest.checks_now
    starts = cut_offs.by_name(repositories.connected(), draft)
    drafted = now if is_unchanged else backtest.checks_by_tier(past.backtest.merged, draft, starts)
    # The merges that were scored stand for those beyond the cap.
    scale = past.merged / (len(past.backtest.merged) or 1) * 7 / past.days
    min_scores = {tier.name: tier.min_score for tier in (*in_force.tiers, *draft.tiers)}
    names = sorted(now.keys() | drafted.keys(), key=lambda name: (-min_scores.get(name, 0), name))
    return PolicyPreview(
        is_unchanged=is_unchanged,
        open=Moves() if is_unchanged else moves.under(draft, starts),
        past=past,
        weekly=tuple(
            WeeklyChecks(name, now.get(name, 0) * scale, drafted.get(name, 0) * scale)
            for name in names
        ),
        misses=_misses(past.backtest.catches, draft, starts),
        unchecked_escapes=_misses(past.backtest.escapes, draft, starts),
    )


def _misses(
    catches: Iterable[Catch], draft: Policy, starts: Mapping[str, CutOffs]
) -> tuple[Miss, ...]:
    misses = []
    for catch in catches:
        policy = draft.for_repository(catch.pull.subject.change.repository)
        tier = backtest.gated_tier(catch.pull, policy, starts)
        if not _is_checked(tier):
            misses.append(Miss(catch.finding, tier, is_new=_is_checked(catch.tier_now)))
    return tuple(sorted(misses, key=lambda miss: not miss.is_new))


def _is_checked(tier: Tier | None) -> bool:
    return tier is not None and (tier.sign_offs > 0 or tier.sample_rate == 1)
