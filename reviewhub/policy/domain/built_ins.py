"""Every policy has the built-in rules and agent marks, unless it switches them off by name."""

import tomllib
from functools import cache
from importlib.resources import files

from reviewhub.policy.domain.policy import Policy, PolicyDraft, default_policy, matching_tier
from reviewhub.policy.domain.rules import Condition, Rule
from reviewhub.policy.domain.signals import MARK_KEYS, AgentSignals


def built_in_rules() -> dict[str, Rule]:
    return {rule.name: rule for rule in default_policy().rules}


def built_in_agents() -> dict[str, AgentSignals]:
    return {agent.name: agent for agent in default_policy().agents}


def with_built_ins(draft: PolicyDraft) -> Policy:
    """Raises ValidationError if the whole is not consistent."""
    rules = [_up_to_date(rule) for rule in draft.rules]
    named = {rule.name for rule in rules}
    rules += [_placed(rule, draft) for name, rule in built_in_rules().items() if name not in named]
    agents = [_with_marks(agent) for agent in draft.agents]
    named = {agent.name for agent in agents}
    agents += [agent for name, agent in built_in_agents().items() if name not in named]
    overrides = [
        override.model_copy(
            update={
                "rules": tuple(map(_up_to_date, override.rules)),
                "agents": tuple(map(_with_marks, override.agents)),
            }
        )
        for override in draft.overrides
    ]
    switched = [
        rule.model_copy(update={"enabled": False}) if rule.name in draft.disabled_rules else rule
        for rule in rules
    ]
    parts = {"rules": switched, "agents": agents, "overrides": overrides, "disabled_rules": ()}
    return Policy.model_validate(dict(draft) | parts)


def built_in_marks(agent_name: str) -> dict[str, tuple[str, ...]]:
    """By key. No mark is under two keys, so its text alone names it."""
    agent = built_in_agents().get(agent_name)
    return {key: getattr(agent, key) for key in MARK_KEYS} if agent else {}


def with_missing_marks_disabled(agent: AgentSignals) -> AgentSignals:
    """For a form, which shows every mark: there, removing one is meant."""
    missing = tuple(
        mark
        for key, marks in built_in_marks(agent.name).items()
        for mark in marks
        if mark.lower() not in map(str.lower, getattr(agent, key))
    )
    return agent.model_copy(update={"disabled_marks": missing})


def _with_marks(agent: AgentSignals) -> AgentSignals:
    disabled = {mark.lower() for mark in agent.disabled_marks}
    update = {}
    for key, marks in built_in_marks(agent.name).items():
        own = getattr(agent, key)
        listed = {mark.lower() for mark in own}
        off = disabled & {mark.lower() for mark in marks}
        joined = (*own, *(mark for mark in marks if mark.lower() not in listed))
        update[key] = tuple(mark for mark in joined if mark.lower() not in off)
    return with_missing_marks_disabled(agent.model_copy(update=update))


def _placed(rule: Rule, draft: PolicyDraft) -> Rule:
    if rule.lowest_tier is None or not draft.tiers:
        return rule
    tier = matching_tier(rule.lowest_tier, among=default_policy().tiers, within=draft.tiers)
    return rule.model_copy(update={"lowest_tier": tier})


def _up_to_date(rule: Rule) -> Rule:
    """A built-in rule's condition follows the release, unless an admin has edited it."""
    if (rule.name, rule.when) not in _former_conditions():
        return rule
    return rule.model_copy(update={"when": built_in_rules()[rule.name].when})


@cache
def _former_conditions() -> frozenset[tuple[str, Condition]]:
    text = (
        files("reviewhub.policy.domain").joinpath("former_rules.toml").read_text(encoding="utf-8")
    )
    rules = tomllib.loads(text)["rules"]
    return frozenset((rule["name"], Condition.model_validate(rule["when"])) for rule in rules)
