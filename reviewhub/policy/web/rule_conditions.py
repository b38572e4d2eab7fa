"""The form of a condition: a tree, with one form for each nested condition."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict

from reviewhub.core.domain.path_patterns import path_matcher
from reviewhub.policy.domain.rule_wording import KIND_WORDS, SIGNAL_WORDS
from reviewhub.policy.domain.rules import Condition
from reviewhub.policy.web.rule_fields import Lines, size, ticks

_DEEPEST = 12
_GROUPS = {"all_of": "All of these", "any_of": "Any of these", "none_of": "None of these"}
_FOLDS = {
    "Signals": ("signals", "mutation_below"),
    "Kinds of file": ("kinds", "except_kinds"),
    "Size": ("min_lines", "max_lines", "min_files", "max_files"),
    "Labels, agents, repositories and phrases": ("labels", "agents", "repositories", "phrases"),
}


@dataclass(frozen=True)
class Fold:
    title: str
    fields: list[forms.BoundField]

    @property
    def is_used(self) -> bool:
        return any(field.value() not in (None, "", (), []) for field in self.fields)


@dataclass(frozen=True)
class Group:
    key: str
    title: str
    # The page sends each member's prefix under this name.
    name: str
    members: list["ConditionForm"]


class ConditionForm(forms.Form):
    paths = Lines(
        "Paths", "One a line, as in .gitignore: src/billing/ or *.sql. One matching file is enough."
    )
    signals = ticks("The pull does any of these", SIGNAL_WORDS.items())
    mutation_below = forms.FloatField(
        label="Mutation score below, %",
        max_value=100,
        required=False,
        help_text="Never holds of a pull that has no score.",
    )
    kinds = ticks("Only these kinds", KIND_WORDS.items())
    except_kinds = ticks("Not these kinds", KIND_WORDS.items())
    min_lines = size("Lines, at least")
    max_lines = size("Lines, at most")
    min_files = size("Files, at least")
    max_files = size("Files, at most")
    labels = Lines("Labels", "One a line.")
    agents = Lines("Agents", "One a line, or * for any agent.")
    repositories = Lines("Repositories", "One a line, such as acme/shop.")
    phrases = Lines("Phrases", "One a line. Sought in the title, description and ticket.")

    def __init__(
        self, data: QueryDict | None, saved: Condition | None, *, prefix: str, depth: int = 0
    ) -> None:
        super().__init__(data, prefix=prefix, initial=dict(saved) if saved else {})
        self._depth = depth
        self.groups = [self._group(key, data) for key in _GROUPS]

    @property
    def folds(self) -> list[Fold]:
        return [Fold(title, [self[name] for name in names]) for title, names in _FOLDS.items()]

    @property
    def members(self) -> list["ConditionForm"]:
        return [member for group in self.groups for member in group.members]

    def with_descendants(self) -> list["ConditionForm"]:
        return [self, *(form for member in self.members for form in member.with_descendants())]

    def condition(self) -> Condition:
        keys = dict(self.cleaned_data)
        for name in ("signals", "kinds", "except_kinds"):
            # Ticks have no order, and a new order would show as a change.
            if name not in self.changed_data:
                keys[name] = self.initial.get(name, ())
        for group in self.groups:
            keys[group.key] = [member.condition() for member in group.members]
        return Condition.model_validate(keys)

    def clean_paths(self) -> tuple[str, ...]:
        paths: tuple[str, ...] = self.cleaned_data["paths"]
        try:
            if paths:
                path_matcher(paths)
        except ValueError as error:
            cause = str(error)
            raise forms.ValidationError(f"{cause[0].upper()}{cause[1:]}.") from error
        return paths

    def clean_mutation_below(self) -> float | None:
        percent: float | None = self.cleaned_data["mutation_below"]
        if percent is not None and percent <= 0:
            raise forms.ValidationError("No score is below this. Give a number above 0.")
        return percent

    def clean(self) -> dict[str, Any]:
        keys = self.cleaned_data
        for unit in ("lines", "files"):
            least, most = keys.get(f"min_{unit}"), keys.get(f"max_{unit}")
            if least is not None and most is not None and least > most:
                self.add_error(f"max_{unit}", f"This is below {least}, so nothing would match.")
        if self._depth > _DEEPEST:
            self.add_error("paths", f"Conditions nest {_DEEPEST} deep at most. Remove this one.")
        is_blank = all(value in (None, (), []) for value in keys.values())
        if is_blank and not self.errors and not self.members:
            way_out = ", or remove this one" if self._depth else ""
            self.add_error("paths", f"Give a path or another condition below{way_out}.")
        return keys

    def _group(self, key: str, data: QueryDict | None) -> Group:
        name = self.add_prefix(key)
        saved = {f"{name}-{n}": inner for n, inner in enumerate(self.initial.get(key, ()))}
        sent = saved if data is None else dict.fromkeys(data.getlist(name))
        members = [
            ConditionForm(data, saved.get(prefix), prefix=prefix, depth=self._depth + 1)
            for prefix in sent
            if prefix.startswith(f"{name}-") and self._depth <= _DEEPEST
        ]
        return Group(key, _GROUPS[key], name, members)
