"""Changes to the rules of the whole policy (`repository` is "") or of one override."""

from dataclasses import dataclass
from enum import Enum, auto

from reviewhub.policy.domain.built_ins import built_in_rules
from reviewhub.policy.domain.edits import edited, own_parts
from reviewhub.policy.domain.policy import Override, Policy
from reviewhub.policy.domain.rules import Rule


class RuleOrigin(Enum):
    OWN = auto()
    INHERITED = auto()
    REPLACEMENT = auto()


@dataclass(frozen=True, slots=True)
class ScopedRule:
    rule: Rule
    origin: RuleOrigin
    is_on: bool
    # An inherited or built-in rule can only be switched off.
    can_be_deleted: bool

    @property
    def is_inherited(self) -> bool:
        return self.origin is RuleOrigin.INHERITED

    @property
    def is_replacement(self) -> bool:
        return self.origin is RuleOrigin.REPLACEMENT


def rules_in(policy: Policy, repository: str) -> dict[str, ScopedRule]:
    """By name, with those that are switched off."""
    own = own_parts(policy, repository)
    disabled = own.disabled_rules if isinstance(own, Override) else ()
    inherited = policy.rules if repository else ()
    built_in = built_in_rules()
    found: dict[str, ScopedRule] = {}
    for origin, rules in ((RuleOrigin.INHERITED, inherited), (RuleOrigin.OWN, own.rules)):
        for rule in rules:
            is_on = rule.enabled and rule.name not in disabled
            source = RuleOrigin.REPLACEMENT if rule.name in found else origin
            found[rule.name] = ScopedRule(
                rule,
                source,
                is_on,
                can_be_deleted=origin is RuleOrigin.OWN
                if repository
                else rule.name not in built_in,
            )
    return found


def with_rule(policy: Policy, repository: str, rule: Rule) -> Policy:
    """A rule of the same name is replaced where it stands."""
    rules = {each.name: each for each in (*own_parts(policy, repository).rules, rule)}
    return edited(policy, repository, rules=tuple(rules.values()))


def with_rule_switched(policy: Policy, repository: str, name: str, *, on: bool) -> Policy:
    scoped = rules_in(policy, repository)[name]
    own = own_parts(policy, repository)
    if isinstance(own, Override):
        others = tuple(each for each in own.disabled_rules if each != name)
        if scoped.is_inherited and not on:
            return edited(policy, repository, disabled_rules=(*others, name))
        policy = edited(policy, repository, disabled_rules=others)
    if scoped.rule.enabled == on:
        return policy
    return with_rule(policy, repository, scoped.rule.model_copy(update={"enabled": on}))


def without_rule(policy: Policy, repository: str, name: str) -> Policy:
    # An override may not disable a rule that does not exist, so those mentions go first.
    for override in policy.overrides:
        holders = {
            holder.lower()
            for holder, rules in (("", policy.rules), (override.repository, override.rules))
            if any(rule.name == name for rule in rules)
        }
        if name in override.disabled_rules and holders == {repository.lower()}:
            others = tuple(each for each in override.disabled_rules if each != name)
            policy = edited(policy, override.repository, disabled_rules=others)
    kept = tuple(rule for rule in own_parts(policy, repository).rules if rule.name != name)
    return edited(policy, repository, rules=kept)
