"""The policy as a TOML file."""

import codecs
import re
import tomllib
from difflib import get_close_matches
from typing import Any

import tomlkit
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from tomlkit.items import AoT, Table

from reviewhub.core.domain.tiers import Tier
from reviewhub.policy.domain.built_ins import built_in_marks, built_in_rules, with_built_ins
from reviewhub.policy.domain.policy import Override, Policy, PolicyDraft, Question, default_policy
from reviewhub.policy.domain.rules import Condition, Rule
from reviewhub.policy.domain.signals import AgentSignals

_LARGEST_FILE = 1_000_000
_LONGEST_INLINE_LIST = 80
# tomllib takes time and memory by the square of the number of parts in a dotted key.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}""")
_TOO_DEEP = "the file is nested too deeply; split the rule"

_COMMENTS = {
    "stay_seconds": 'How long a reviewer must be in an environment for the grade "stayed".',
    "disabled_rules": "Rules to switch off. A built-in rule that is merely left out stays on.",
    "tiers": """Tiers, lowest first. A pull gets the last one whose min_score it reaches.
top_share: once 30 merged agent pulls are known, the tier and those above it take this share of
the repository's last 200, the riskiest, instead of starting at min_score.
visit: the grade that a sign-off needs: none, opened, stayed or interacted.
accept_ran: whether running it locally will do when there is no environment.
require_recorded: whether that run needs a transcript from `reviewhub try`.
sample_rate: the share of pulls held to the next tier that needs a sign-off.
mutation_threshold: the mutation score, in percent, that counts as strong.
evidence: what must pass: tests, mutation, analysis, contracts, behaviour, self_test.""",
    "checklist": "The questions that every check starts with.",
    "rules": """A rule applies when every key under `when` holds; in a list, one entry is enough.
Keys: paths (as in .gitignore), kinds, except_kinds, min_lines, max_lines, min_files, max_files,
labels, agents, repositories, phrases, signals, mutation_below (percent),
and all, any and not, which list conditions.
Effects: points, lowest_tier, checklist.""",
    "agents": """How each agent declares its work. Entries are plain text, and case is ignored.
pull_authors: logins of people whose pulls are always agent work.
Built-in agents and marks that are left out stay on.
Switch an agent off with enabled = false, and a mark by listing it in disabled_marks.""",
    "overrides": """What differs in one repository, named [HOST/]PATH.
Its tiers and checklist replace those above; its rules and agents join them.
disabled_rules names the rules to leave out.""",
}
_MODEL_UNDER: dict[str, type[BaseModel]] = {
    "tiers": Tier,
    "checklist": Question,
    "rules": Rule,
    "agents": AgentSignals,
    "overrides": Override,
    **dict.fromkeys(("when", "all", "any", "not"), Condition),
}
_PLAIN_CAUSES = {
    "missing": "it is missing; add it",
    "tuple_type": "it must be a list; write it in [brackets], or its heading in [[two]]",
    "model_type": "it must be a table; write it as { key = value }",
    "string_too_short": "it is empty; fill it in or remove it",
    "recursion_loop": "it is nested too deeply; split the rule",
}


class PolicyError(Exception):
    """One line: the key, the cause and what to do."""


def read_policy(data: bytes) -> Policy:
    """What the file leaves out keeps its default, also each built-in rule and mark."""
    try:
        return _validated(_parse(data))
    except RecursionError as error:
        raise PolicyError(_TOO_DEEP) from error


def _validated(document: dict[str, Any]) -> Policy:
    try:
        defaults = dict(default_policy()) | {"rules": (), "agents": ()}
        draft = PolicyDraft.model_validate(defaults | _with_switches_as_names(document))
        _check_switches(draft)
        return with_built_ins(draft)
    except ValidationError as error:
        # A misspelt key is also reported as a missing one, which would help less.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise PolicyError(" ".join(_explain(first, document).split())) from error


def _with_switches_as_names(document: dict[str, Any]) -> dict[str, Any]:
    """A rule's table with only its name and `enabled = false` says what disabled_rules does."""
    rules, disabled = document.get("rules"), document.get("disabled_rules", [])
    if isinstance(rules, list) and isinstance(disabled, list):
        names = [n for n in built_in_rules() if {"name": n, "enabled": False} in rules]
        # In place, so that an error's position is looked up in the same list.
        rules[:] = [r for r in rules if r not in [{"name": n, "enabled": False} for n in names]]
        return document | {"disabled_rules": disabled + names}
    return document


def _check_switches(draft: PolicyDraft) -> None:
    """A misspelt name would leave on what was meant to be off."""
    known = [*built_in_rules(), *(rule.name for rule in draft.rules)]
    for name in draft.disabled_rules:
        if name not in known:
            choices = ", ".join(dict.fromkeys(known))
            raise PolicyError(
                f"disabled_rules: there is no rule {name!r:.70}; use one of {choices}"
            )
    for agent in (*draft.agents, *(each for o in draft.overrides for each in o.agents)):
        marks = {mark.lower() for each in built_in_marks(agent.name).values() for mark in each}
        for mark in agent.disabled_marks:
            if mark.lower() not in marks:
                raise PolicyError(
                    f"agents[{agent.name}].disabled_marks: {mark!r} is none of its built-in marks; "
                    "copy it from an export"
                )


def write_policy(policy: Policy) -> str:
    document = policy.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    # Tiers are spelled out, as they are what most teams edit.
    document |= policy.model_dump(mode="json", include={"stay_seconds", "tiers"}, exclude_none=True)
    sections = ["# ReviewHub policy. A top-level key that is left out keeps its default."]
    # TOML wants plain values, and so empty lists, before the first table.
    for key in sorted(_COMMENTS, key=lambda key: _holds_tables(document.get(key))):
        comment = "".join(f"# {line}\n" for line in _COMMENTS[key].splitlines())
        if key == "overrides" and key not in document:
            # Left out, so that a table can be added at the end of the file.
            continue
        sections.append(comment + tomlkit.dumps(_table({key: document.get(key, [])})).strip())
    return "\n\n".join(sections) + "\n"


def _parse(data: bytes) -> dict[str, Any]:
    if len(data) > _LARGEST_FILE:
        raise PolicyError("the file is over 1 MB; check that it is a policy")
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig")
        if _DEEP_KEY.search(text):
            raise PolicyError(_TOO_DEEP)
        document = tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise PolicyError(f"byte {error.start} is not Unicode text; save it as UTF-8") from error
    except ValueError as error:
        raise PolicyError(f"not TOML: {error}; check the quotes and brackets there") from error
    if not document:
        raise PolicyError("the file sets nothing; give at least one key, such as tiers or rules")
    return document


def _explain(error: ErrorDetails, document: dict[str, Any]) -> str:
    key = _key(error["loc"], document)
    return f"{key}: {_cause(error)}" if key else _cause(error)


def _key(location: tuple[int | str, ...], document: dict[str, Any]) -> str:
    """Entries go by their name where they have one, else by their place, counted from 1."""
    key = ""
    value: object = document
    for step in location:
        if isinstance(step, str):
            value = value.get(step) if isinstance(value, dict) else None
            key += f".{step}"
        else:
            value = value[step] if isinstance(value, list) else value
            name = value.get("name", value.get("repository")) if isinstance(value, dict) else None
            key += f"[{name or step + 1}]"
    return key.removeprefix(".")


def _cause(error: ErrorDetails) -> str:
    kind, given = error["type"], repr(error["input"])[:60]
    if kind == "extra_forbidden":
        *parents, unknown = (step for step in error["loc"] if isinstance(step, str))
        model = _MODEL_UNDER.get(parents[-1], Condition) if parents else Policy
        known = [field.alias or name for name, field in model.model_fields.items()]
        if close := get_close_matches(unknown, known, n=1):
            return f"there is no such key; did you mean {close[0]}?"
        return f"there is no such key; use one of {', '.join(known)}"
    if kind == "string_pattern_mismatch":
        if error["loc"][-1] == "repository":
            return f"{given} names no repository; write it as [HOST/]PATH, such as acme/shop"
        return f"{given} cannot be a name; use a short word of lower-case letters, digits and -"
    if kind == "value_error":
        return error["msg"].removeprefix("Value error, ")
    wanted = error["msg"].replace("Input should", "it must").replace("String should", "it must")
    return _PLAIN_CAUSES.get(kind, f"{given} is not allowed; {wanted}")


def _holds_tables(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _table(values: dict[str, Any]) -> Table:
    """Laid out as people write it: `when.paths = ...`, and a [[heading]] for each entry."""
    table = tomlkit.table()
    for key in sorted(values, key=lambda key: _holds_tables(values[key])):
        value = values[key]
        if isinstance(value, dict):
            for inner, each in value.items():
                table.add(tomlkit.key([key, inner]), _value(each))
        elif _holds_tables(value):
            table.add(key, AoT([_table(entry) for entry in value]))
        else:
            table.add(key, _value(value))
    return table


def _value(value: Any) -> Any:
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(value)
        return array.multiline(len(array.as_string()) > _LONGEST_INLINE_LIST)
    return int(value) if isinstance(value, float) and value.is_integer() else value
