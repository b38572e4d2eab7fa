"""Changing the tiers, so that rules follow a tier to its new name."""

from collections.abc import Mapping
from itertools import pairwise

from reviewhub.core.domain.tiers import Tier
from reviewhub.policy.domain.edits import edited, own_parts
from reviewhub.policy.domain.policy import Override, Policy
from reviewhub.policy.domain.rules import Rule


def with_tiers(
    policy: Policy, repository: str, tiers: tuple[Tier, ...], renamed: Mapping[str, str]
) -> Policy:
    """`renamed` maps old names to new ones."""
    before = [
        renamed.get(tier.name, tier.name)
        for tier in own_parts(policy, repository).tiers or policy.tiers
    ]
    kept = [tier.name for tier in tiers if tier.name in before]
    for lower, higher in pairwise(kept):
        # A slip in one cut-off would otherwise give the riskiest pulls a lower tier's terms.
        if before.index(lower) > before.index(higher):
            raise ValueError(
                f"Tier {higher} would start above {lower}. Keep its cut-off below that one's."
            )
    rules = _following(own_parts(policy, repository).rules, renamed)
    if repository:
        own_tiers = None if tiers == policy.tiers else tiers
        return edited(policy, repository, tiers=own_tiers, rules=rules)
    overrides = tuple(_renamed_in(each, renamed) for each in policy.overrides)
    return edited(policy, "", tiers=tiers, rules=rules, overrides=overrides)


def rules_bound_to_tiers(policy: Policy, repository: str) -> tuple[Rule, ...]:
    """The rules whose lowest tier must be among the tiers being edited."""
    if repository:
        return (*inherited_rules(policy, repository), *own_parts(policy, repository).rules)
    inheriting = (each for each in policy.overrides if each.tiers is None)
    return (*policy.rules, *(rule for each in inheriting for rule in each.rules))


def inherited_rules(policy: Policy, repository: str) -> tuple[Rule, ...]:
    own = own_parts(policy, repository)
    if not isinstance(own, Override):
        return ()
    hidden = {*own.disabled_rules, *(rule.name for rule in own.rules)}
    return tuple(rule for rule in policy.rules if rule.name not in hidden)


def _following(rules: tuple[Rule, ...], renamed: Mapping[str, str]) -> tuple[Rule, ...]:
    return tuple(
        rule.model_copy(update={"lowest_tier": renamed[rule.lowest_tier]})
        if rule.lowest_tier and rule.lowest_tier in renamed
        else rule
        for rule in rules
    )


def _renamed_in(override: Override, renamed: Mapping[str, str]) -> Override:
    # The policy's rules apply there too, so its own tiers must answer to the same names.
    tiers = override.tiers and tuple(
        tier.model_copy(update={"name": renamed.get(tier.name, tier.name)})
        for tier in override.tiers
    )
    rules = _following(override.rules, renamed)
    return override.model_copy(update={"tiers": tiers, "rules": rules})
