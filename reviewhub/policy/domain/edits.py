"""Editing part of a policy, and merging two edits made from the same version."""

from bisect import insort
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from pydantic import ValidationError

from reviewhub.core.domain.tiers import Tier
from reviewhub.policy.domain.policy import Override, Policy
from reviewhub.policy.domain.rules import Rule
from reviewhub.policy.domain.signals import AgentSignals

# The lists whose entries can be changed apart, and the key that names an entry.
_NAMED_BY = {
    "rules": "name",
    "agents": "name",
    "tiers": "name",
    "checklist": "text",
    "overrides": "repository",
}


class Conflict(Exception):
    """Both changed the same part, which the message names."""


def own_parts(policy: Policy, repository: str) -> Policy | Override:
    """What is set for `repository` itself, or with none for everyone."""
    if not repository:
        return policy
    same = (each for each in policy.overrides if each.repository.lower() == repository.lower())
    return next(same, None) or Override(repository=repository)


def edited(policy: Policy, repository: str, **parts: object) -> Policy:
    """Raises ValueError with the cause. An override left with nothing in it is dropped."""
    try:
        if repository:
            old = own_parts(policy, repository)
            new = Override.model_validate(dict(old) | parts)
            overrides = [new if each == old else each for each in policy.overrides]
            if old not in policy.overrides:
                overrides.append(new)
            parts = {"overrides": [each for each in overrides if not _is_empty(each)]}
        return Policy.model_validate(dict(policy) | parts)
    except ValidationError as error:
        raise ValueError(cause_of(error)) from None


def merged(*, base: Policy, ours: Policy, theirs: Policy) -> Policy:
    documents = (each.model_dump(mode="json") for each in (base, ours, theirs))
    try:
        return Policy.model_validate(_join(*documents, part=""))
    except ValidationError as error:
        raise Conflict(f"something that yours rests on ({cause_of(error)})") from None


def overrides_left_behind(before: Policy, after: Policy) -> list[str]:
    """A sentence for each repository whose override hides a change that is made for everyone."""
    renamed = {}
    if len(before.tiers) == len(after.tiers):
        # A tier's new name is carried into the overrides, and into the rules that name it.
        renamed = dict(zip(_names(before.tiers), _names(after.tiers), strict=True))
    tiers = tuple(t.model_copy(update={"name": renamed.get(t.name, t.name)}) for t in before.tiers)
    old_rules = {
        rule.model_copy(update={"lowest_tier": renamed.get(tier, tier)})
        if (tier := rule.lowest_tier)
        else rule
        for rule in before.rules
    }
    rules = set(_names(old_rules ^ set(after.rules)))
    # Switching a rule off everywhere is nothing new where it was off already.
    rules_on = {rule.name for rule in after.rules if rule.enabled}
    agents = set(_names(set(before.agents) ^ set(after.agents)))
    said = []
    for override in after.overrides:
        parts = []
        if override.tiers is not None and tiers != after.tiers:
            parts.append("the tiers")
        if override.checklist is not None and before.checklist != after.checklist:
            parts.append("the checklist")
        own_rules = {*_names(override.rules), *rules_on.intersection(override.disabled_rules)}
        parts += [f"the rule {name}" for name in sorted(rules & own_rules)]
        parts += [f"the agent {name}" for name in _names(override.agents) if name in agents]
        if parts:
            listed = ", ".join(parts)
            said.append(
                f"{override.repository} will not follow this change: it overrides {listed}."
            )
    return said


def _names(entries: Iterable[Tier | Rule | AgentSignals]) -> list[str]:
    return [entry.name for entry in entries]


def cause_of(error: ValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    message = first["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message


def _is_empty(override: Override) -> bool:
    return override == Override(repository=override.repository)


def _join(base: Any, ours: Any, theirs: Any, *, part: str, key: str = "") -> Any:
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    if all(isinstance(each, dict) for each in (base, ours, theirs)):
        return {
            key: _join(base[key], ours[key], theirs[key], part=f"{part} {key}".strip(), key=key)
            for key in ours
        }
    if key in _NAMED_BY and all(isinstance(each, list) for each in (base, ours, theirs)):
        return _join_entries(base, ours, theirs, key=key, part=part.removesuffix("s"))
    raise Conflict(part)


def _join_entries(*lists: list[dict[str, Any]], key: str, part: str) -> list[dict[str, Any]]:
    base, ours, theirs = ({each[_NAMED_BY[key]]: each for each in one} for one in lists)
    we_reordered = [name for name in ours if name in base] != [n for n in base if n in ours]
    joined = (
        _join(base.get(name), ours.get(name), theirs.get(name), part=f"{part} {name}")
        for name in (ours | theirs if we_reordered else theirs | ours) | base
    )
    entries = [entry for entry in joined if entry is not None]
    if key != "tiers":
        return entries
    # Only a new tier finds its place by its cut-off; old ones out of order are a conflict.
    placed = [entry for entry in entries if entry["name"] in base]
    for entry in (entry for entry in entries if entry["name"] not in base):
        insort(placed, entry, key=itemgetter("min_score"))
    return placed
