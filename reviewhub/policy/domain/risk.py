"""A change's score, tier and reasons under a policy."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import fsum

from reviewhub.core.domain.changed_lines import Quote
from reviewhub.policy.domain.base_score import base_reasons, bug_chance
from reviewhub.policy.domain.change import (
    Change,
    FileHistory,
    Found,
    Reason,
    file_name,
    lines_in,
    shape_of,
)
from reviewhub.policy.domain.file_history import is_fix
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.rule_matching import match
from reviewhub.policy.domain.rules import Rule
from reviewhub.policy.domain.shares import CutOffs, fixed_cut_offs

__all__ = ["Assessment", "Reason", "RuleQuestion", "assess", "is_fix"]

# Above this, points are squeezed towards 100; a cap would tie the riskiest changes.
_SQUEEZE_FROM = 90
# A check has a fixed cost and grows with the lines, until nobody reads them all any more.
_SET_UP_MINUTES = 2
_LINES_PER_MINUTE = 25
_MAX_LINES_READ = 1000
_MAX_QUOTES = 3


@dataclass(frozen=True, slots=True)
class RuleQuestion:
    text: str
    # The reason of the rule that asks it.
    source: str


@dataclass(frozen=True, slots=True)
class Assessment:
    score: float
    tier: str
    # Risk per minute of effort; higher comes first.
    priority: float
    effort_minutes: float
    reasons: tuple[Reason, ...]
    checklist: tuple[RuleQuestion, ...]


def assess(
    change: Change,
    policy: Policy,
    *,
    history: Mapping[str, FileHistory],
    agent: str | None,
    cut_offs: CutOffs | None = None,
) -> Assessment:
    """`policy` is already narrowed to the change's repository. Cut-offs default to fixed."""
    shape = shape_of(change)
    ranks = {tier.name: rank for rank, tier in enumerate(policy.tiers)}
    fired = [
        (rule, files)
        for rule in policy.rules
        if rule.enabled
        and (files := match(rule.when, shape, agent, doubt_holds=rule.points >= 0)) is not None
    ]
    # Each reason goes with the rank of the lowest tier that it sets.
    found = [(0, reason) for reason in base_reasons(shape, history, by_agent=bool(agent))]
    found += [(ranks.get(rule.lowest_tier or "", 0), _reason(rule, files)) for rule, files in fired]
    points = fsum(reason.points for _, reason in found)
    score = _within_scale(points)
    earned = (cut_offs or fixed_cut_offs(policy.tiers)).rank_of(score)
    reasons = _in_reading_order(found, earned)
    if change.files_cut_short:
        earned = len(ranks) - 1
        reasons.insert(0, Reason("The forge cut the file list short", 0))
    if score != points:
        reasons.append(Reason("Kept within 0 to 100", score - points))
    minutes = _SET_UP_MINUTES + min(lines_in(shape.written), _MAX_LINES_READ) / _LINES_PER_MINUTE
    return Assessment(
        score=score,
        tier=policy.tiers[max([earned, *(rank for rank, _ in found)])].name,
        priority=100 * bug_chance(score) / minutes,
        effort_minutes=minutes,
        reasons=tuple(reasons) or (Reason("Nothing in it adds risk", 0),),
        checklist=_questions([rule for rule, _ in fired if rule.checklist], ranks),
    )


def _reason(rule: Rule, found: Found) -> Reason:
    text = rule.reason
    quotes = tuple(dict.fromkeys(each for each in found if isinstance(each, Quote)))
    files = quotes or found
    if files:
        others = len({file.path for file in files}) - 1
        text += f": {file_name(files[0].path)}" + (f" and {others:,} more" if others else "")
    return Reason(text, rule.points, rule.name, quotes[:_MAX_QUOTES])


def _in_reading_order(found: list[tuple[int, Reason]], earned: int) -> list[Reason]:
    """Rules that set a lowest tier lead, unless one has no points and the score got there alone."""

    def weight(entry: tuple[int, Reason]) -> tuple[int, float]:
        rank, reason = entry
        return rank if reason.points or rank > earned else 0, reason.points

    return [reason for _, reason in sorted(found, key=weight, reverse=True)]


def _within_scale(points: float) -> float:
    if points <= _SQUEEZE_FROM:
        return max(0.0, points)
    room, excess = 100 - _SQUEEZE_FROM, points - _SQUEEZE_FROM
    return _SQUEEZE_FROM + room * excess / (room + excess)


def _questions(rules: list[Rule], ranks: Mapping[str, int]) -> tuple[RuleQuestion, ...]:
    """Highest points first, since a check requires only its first few items."""
    asked: dict[str, RuleQuestion] = {}
    for rule in sorted(rules, key=lambda r: (-ranks.get(r.lowest_tier or "", 0), -r.points)):
        for text in rule.checklist:
            asked.setdefault(text, RuleQuestion(text, rule.reason))
    return tuple(asked.values())
