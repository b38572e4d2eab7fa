"""Backtesting: where a policy would have placed past pulls."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from reviewhub.core.domain.tiers import Tier
from reviewhub.policy.domain.change import FileHistory
from reviewhub.policy.domain.placement import Subject, place
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.shares import CutOffs
from reviewhub.rollout.domain.estimates import TierCount, weekly_loads


@dataclass(frozen=True, slots=True)
class BacktestedPull:
    subject: Subject
    checks_every_pull: bool


def gated_tier(
    pull: BacktestedPull, policy: Policy, cut_offs: Mapping[str, CutOffs]
) -> Tier | None:
    """None where the gate would not have looked at it. `policy` is narrowed to its repository."""
    placed = place(pull.subject, policy, cut_offs.get(pull.subject.change.repository))
    return placed.tier if placed.origin.agent or pull.checks_every_pull else None


def checks_by_tier(
    merged: Iterable[BacktestedPull], policy: Policy, cut_offs: Mapping[str, CutOffs]
) -> dict[str, float]:
    """Samples count at their expected rate. `cut_offs` are by repository."""
    narrowed: dict[str, Policy] = {}
    pulls: Counter[tuple[str, str]] = Counter()
    for pull in merged:
        name = pull.subject.change.repository
        if name not in narrowed:
            narrowed[name] = policy.for_repository(name)
        if tier := gated_tier(pull, narrowed[name], cut_offs):
            pulls[name, tier.name] += 1
    checks: dict[str, float] = {}
    for (name, tier_name), count in pulls.items():
        for load in weekly_loads([TierCount(tier_name, count, 0)], narrowed[name], weeks=1):
            checks[load.tier] = checks.get(load.tier, 0) + load.checks
    return checks


def without(
    history: Mapping[str, FileHistory], paths: Iterable[str], own: FileHistory
) -> dict[str, FileHistory]:
    """The record less what one pull added to each of these paths."""
    rest = dict(history)
    for path in rest.keys() & paths:
        past = rest.pop(path)
        less = FileHistory(
            max(past.changes - own.changes, 0),
            max(past.fixes - own.fixes, 0),
            max(past.bugs - own.bugs, 0),
        )
        if less != FileHistory():
            rest[path] = less
    return rest
