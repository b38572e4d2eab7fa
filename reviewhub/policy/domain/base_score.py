"""The base score: a logistic model of a change's shape and its files' record.

Points are log-odds on a fixed scale, so each feature's share is exact and can be shown as a reason.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import exp, log, log1p
from typing import NamedTuple

from reviewhub.core.domain.file_kinds import PRODUCT_CODE, FileKind
from reviewhub.policy.domain.change import FileHistory, Reason, Shape, counted, file_name
from reviewhub.policy.domain.file_history import is_fix

POINTS_PER_LOG_ODDS = 10
# Added to a file's count of changes, so that one bug in a young file is not a rate of 100%.
_UNSEEN_CHANGES = 5
# Style sheets, and the stories and mocks that only serve testing.
_NO_LOGIC = re.compile(
    r"\.(css|s[ac]ss|less|styl)$|\.stories\.\w+$"
    r"|(^|/)(\.storybook|__mocks__|mocks?|fixtures|test[-_]?(utils|helpers))[/.]",
    re.I,
)


class Feature(NamedTuple):
    name: str
    value: float
    text: str


@dataclass(frozen=True, slots=True)
class LogisticModel:
    intercept: float
    weights: Mapping[str, float]


@cache
def shipped_model() -> LogisticModel:
    data = json.loads(files("reviewhub.policy.domain").joinpath("base_weights.json").read_bytes())
    return LogisticModel(data["intercept"], data["weights"])


def base_reasons(
    shape: Shape, history: Mapping[str, FileHistory], *, by_agent: bool
) -> list[Reason]:
    weights = shipped_model().weights
    return [
        Reason(text, points)
        for name, value, text in features(shape, history, by_agent=by_agent)
        if (points := POINTS_PER_LOG_ODDS * weights.get(name, 0) * value)
    ]


def bug_chance(points: float) -> float:
    """Good for ordering only: it is not calibrated for new pulls."""
    return 1 / (1 + exp(-shipped_model().intercept - points / POINTS_PER_LOG_ODDS))


def features(shape: Shape, history: Mapping[str, FileHistory], *, by_agent: bool) -> list[Feature]:
    source = [file for file in shape.of_kind(*PRODUCT_CODE) if not _NO_LOGIC.search(file.path)]
    # A person adds tests to a hard change. An agent adds them to any, so there they tell nothing.
    tests = () if by_agent else shape.of_kind(FileKind.TEST)
    found = _record(shape, history)
    if code := [*source, *tests]:
        added = sum(file.additions for file in code)
        text = f"Adds {counted(added, 'line')} of {'code and tests' if tests else 'source code'}"
        found.append(Feature("code_added", log1p(added), text))
        found.append(Feature("fix", is_fix(shape.change.title), "Is itself a fix"))
    if source:
        found.append(Feature("spread", log(len(source)), f"Spans {len(source):,} source files"))
    return found


def _record(shape: Shape, history: Mapping[str, FileHistory]) -> list[Feature]:
    """That of the worst file, so harmless files cannot dilute it."""
    known = [
        (file_name(file.path), past)
        for file in shape.behaviour
        if (past := history.get(file.path) or history.get(file.previous_path))
    ]
    if not known:
        return []
    name, past = max(known, key=lambda entry: _bug_rate(entry[1]))
    text = f"{name} had {counted(past.bugs, 'bug')} in {counted(past.changes, 'change')}"
    return [Feature("bug_rate", log1p(_bug_rate(past)), text)]


def _bug_rate(past: FileHistory) -> float:
    return min(1, past.bugs / (past.changes + _UNSEEN_CHANGES))
