"""The policy: agent signals, risk rules, tiers and checklist items in one document."""

import tomllib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from reviewhub.core.domain.tiers import Tier
from reviewhub.policy.domain.rule_matching import names_repository
from reviewhub.policy.domain.rules import Rule, Text
from reviewhub.policy.domain.signals import AgentSignals


class Question(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    text: Text
    required: bool = True


class Override(BaseModel):
    """What differs in one repository."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    repository: str = Field(pattern=r"^[^/\s]+(/[^/\s]+)+$")
    # These replace the policy's, where given.
    tiers: tuple[Tier, ...] | None = None
    checklist: tuple[Question, ...] | None = None
    # These join the policy's; one with a name already in use takes that one's place.
    rules: tuple[Rule, ...] = ()
    agents: tuple[AgentSignals, ...] = ()
    disabled_rules: tuple[str, ...] = ()


class PolicyDraft(BaseModel):
    """A policy as it was written, before the built-in rules and marks join it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    stay_seconds: int = Field(default=20, ge=1, le=3600)
    tiers: tuple[Tier, ...]
    checklist: tuple[Question, ...]
    rules: tuple[Rule, ...] = ()
    agents: tuple[AgentSignals, ...] = ()
    overrides: tuple[Override, ...] = ()
    # Each becomes a rule with `enabled = false` when the built-in rules join.
    disabled_rules: tuple[str, ...] = ()


class Policy(PolicyDraft):
    def for_repository(self, name: str) -> "Policy":
        """The policy for HOST/PATH."""
        override = self.override_for(name)
        return self._with(override) if override else self

    @property
    def line_patterns(self) -> frozenset[str]:
        """Those of every rule that is on. With none, scoring needs no stored lines."""
        rules = (*self.rules, *(rule for each in self.overrides for rule in each.rules))
        return frozenset().union(*(rule.when.line_patterns for rule in rules if rule.enabled))

    def override_for(self, name: str) -> Override | None:
        """One that names the host beats one that does not."""
        fitting = [each for each in self.overrides if names_repository(each.repository, name)]
        return max(fitting, key=lambda each: len(each.repository), default=None)

    def tier(self, name: str) -> Tier:
        """A name that a later policy dropped gets the highest tier, so the gate stays shut."""
        return next((tier for tier in self.tiers if tier.name == name), self.tiers[-1])

    def terms(self, tier_name: str, *, is_drawn: bool) -> Tier:
        """The tier whose requirements a pull must meet."""
        tier = self.tier(tier_name)
        if tier.sign_offs or not is_drawn:
            return tier
        return self._next_with_sign_offs(tier) or tier

    def _next_with_sign_offs(self, tier: Tier) -> Tier | None:
        above = (each for each in self.tiers if each.min_score > tier.min_score)
        return next((each for each in above if each.sign_offs), None)

    def _with(self, override: Override) -> "Policy":
        inherited = (self._in_tiers(rule, override.tiers) for rule in self.rules)
        rules = {rule.name: rule for rule in (*inherited, *override.rules)}
        agents = {agent.name: agent for agent in (*self.agents, *override.agents)}
        return self.model_copy(
            update={
                "tiers": self.tiers if override.tiers is None else override.tiers,
                "checklist": self.checklist if override.checklist is None else override.checklist,
                "rules": tuple(r for r in rules.values() if r.name not in override.disabled_rules),
                "agents": tuple(agents.values()),
                "overrides": (),
            }
        )

    def _in_tiers(self, rule: Rule, tiers: tuple[Tier, ...] | None) -> Rule:
        if not tiers or rule.lowest_tier is None or rule.lowest_tier in (t.name for t in tiers):
            return rule
        tier = matching_tier(rule.lowest_tier, among=self.tiers, within=tiers)
        return rule.model_copy(update={"lowest_tier": tier})

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        self._check_parts("")
        _check_unique("overrides", (each.repository.lower() for each in self.overrides))
        for override in self.overrides:
            where = f"overrides[{override.repository}]."
            _check_unique(f"{where}rules", (rule.name for rule in override.rules))
            _check_unique(f"{where}agents", (agent.name for agent in override.agents))
            known = [rule.name for rule in (*self.rules, *override.rules)]
            for name in override.disabled_rules:
                _check_known(f"{where}disabled_rules", "rule", name, known)
            self._with(override)._check_parts(where)
        return self

    def _check_parts(self, where: str) -> None:
        self._check_tiers(f"{where}tiers")
        if not self.checklist:
            raise ValueError(f"{where}checklist: it is empty; give at least one question")
        _check_unique(f"{where}checklist", (question.text for question in self.checklist))
        _check_unique(f"{where}rules", (rule.name for rule in self.rules))
        _check_unique(f"{where}agents", (agent.name for agent in self.agents))
        names = [tier.name for tier in self.tiers]
        for rule in self.rules:
            if rule.lowest_tier is not None:
                key = f"{where}rules[{rule.name}].lowest_tier"
                _check_known(key, "tier", rule.lowest_tier, names)

    def _check_tiers(self, key: str) -> None:
        if not self.tiers or self.tiers[0].min_score != 0:
            raise ValueError(f"{key}: low scores have no tier; start with one at min_score = 0")
        _check_unique(key, (tier.name for tier in self.tiers))
        for lower, higher in pairwise(self.tiers):
            if higher.min_score <= lower.min_score:
                raise ValueError(
                    f"{key}[{higher.name}].min_score: it is not above that of {lower.name}; "
                    "list the tiers from lowest to highest"
                )
        if self.tiers[0].top_share is not None:
            raise ValueError(
                f"{key}[{self.tiers[0].name}].top_share: the lowest tier takes what the others "
                "leave; remove its top_share"
            )
        shares = [(tier.name, tier.top_share) for tier in self.tiers if tier.top_share]
        for (lower_name, lower_share), (name, share) in pairwise(shares):
            if share >= lower_share:
                raise ValueError(
                    f"{key}[{name}].top_share: it is not below that of {lower_name}, which "
                    "includes the tiers above it; make it smaller"
                )
        for tier in self.tiers:
            if tier.sample_rate and not tier.sign_offs and not self._next_with_sign_offs(tier):
                raise ValueError(
                    f"{key}[{tier.name}].sample_rate: no higher tier needs a sign-off, so a drawn "
                    "pull would need nothing; set it to 0 or give a higher tier sign_offs"
                )


@cache
def default_policy() -> Policy:
    folder = files("reviewhub.policy.domain")
    document = {}
    for name in ("default_policy.toml", "default_agents.toml"):
        document.update(tomllib.loads(folder.joinpath(name).read_text(encoding="utf-8")))
    return Policy.model_validate(document)


def matching_tier(name: str, *, among: tuple[Tier, ...], within: tuple[Tier, ...]) -> str:
    """The tier in the same position. Once tiers are added or removed, a kept name is surer."""
    names = [tier.name for tier in within]
    if len(within) != len(among) and name in names:
        return name
    position = [tier.name for tier in among].index(name)
    return names[min(position, len(names) - 1)]


def _check_unique(key: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{key}: {name!r} is there {count} times; rename or remove one")


def _check_known(key: str, noun: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise ValueError(f"{key}: there is no {noun} {name!r}; use one of {', '.join(known)}")
