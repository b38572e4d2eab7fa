"""Telling whether scores or cut-offs from earlier can be compared with today's."""

from hashlib import sha256

from reviewhub.policy.domain.base_score import POINTS_PER_LOG_ODDS, shipped_model
from reviewhub.policy.domain.policy import Policy


def scale_of(policy: Policy) -> str:
    """Changes with the base score's weights, and with any rule that gives points."""
    rules = sorted(
        (rule.points, rule.when.model_dump_json(exclude_defaults=True))
        for rule in policy.rules
        if rule.enabled and rule.points
    )
    return _digest(POINTS_PER_LOG_ODDS, shipped_model(), rules)


def basis_of(policy: Policy) -> str:
    """Changes with the scale, and with where a tier starts. Cut-offs are good until it does."""
    return _digest(scale_of(policy), [(tier.min_score, tier.top_share) for tier in policy.tiers])


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]
