"""The form of a rule: its reason and effects, and the tree of its condition."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import slugify

from reviewhub.core.domain.file_kinds import path_matcher
from reviewhub.policy.domain.edits import own_parts
from reviewhub.policy.domain.line_patterns import line_matcher
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.rule_edits import rules_in
from reviewhub.policy.domain.rule_wording import KIND_WORDS, SIGNAL_WORDS
from reviewhub.policy.domain.rules import MAX_PATTERNS, Condition, Rule

# Leaves room for a number within a name's 60 characters.
_STEM_LIMIT = 50
TEXT_LIMIT = 300
_DEEPEST = 12
_GROUPS = {"all_of": "All of these", "any_of": "Any of these", "none_of": "None of these"}
_FOLDS = {
    "Changed lines": ("changed_lines",),
    "Signals": ("signals", "mutation_below"),
    "Kinds of file": ("kinds", "except_kinds"),
    "Size": ("min_lines", "max_lines", "min_files", "max_files"),
    "Labels, agents, repositories and phrases": ("labels", "agents", "repositories", "phrases"),
}


class Lines(forms.CharField):
    """A list, with one entry a line."""

    def __init__(self, label: str, help_text: str = "") -> None:
        widget = forms.Textarea({"rows": 2, "spellcheck": "false"})
        super().__init__(label=label, help_text=help_text, required=False, widget=widget)

    def prepare_value(self, value: object) -> object:
        return "\n".join(value) if isinstance(value, tuple) else value

    def clean(self, value: object) -> tuple[str, ...]:
        lines = [line.strip() for line in super().clean(value).split("\n")]
        for number, line in enumerate(lines, start=1):
            if len(line) > TEXT_LIMIT:
                raise forms.ValidationError(
                    f"Line {number} has {len(line)} characters; keep it to {TEXT_LIMIT}."
                )
        return tuple(filter(None, lines))


@dataclass(frozen=True)
class Fold:
    title: str
    fields: list[forms.BoundField]

    @property
    def is_used(self) -> bool:
        return any(field.value() not in (None, "", (), []) for field in self.fields)


class RuleForm(forms.Form):
    reason = forms.CharField(
        max_length=TEXT_LIMIT,
        help_text="What a reviewer reads when the rule fires, such as “Touches the tax tables”.",
        error_messages={"required": "Say why such a pull is risky."},
    )
    points = forms.FloatField(min_value=-100, max_value=100, required=False)
    lowest_tier = forms.ChoiceField(
        required=False, help_text="The pull gets at least this, whatever its score."
    )
    checklist = Lines("Checklist items", "One a line. Reviewers are asked these too.")
    name = forms.RegexField(
        r"^[a-z0-9][a-z0-9_-]*\Z",
        max_length=60,
        strip=True,
        required=False,
        help_text="Made from the reason if left empty. It cannot be changed later.",
        error_messages={"invalid": "Use small letters, digits and hyphens, as in tax-tables."},
    )

    def __init__(
        self, data: QueryDict | None, saved: Rule | None, *, policy: Policy, repository: str
    ) -> None:
        initial = {**dict(saved), "points": _as_typed(saved.points)} if saved else {}
        super().__init__(data, initial=initial)
        self.saved = saved
        self.when = ConditionForm(data, saved.when if saved else None, prefix="when")
        self._taken = set(rules_in(policy, repository))
        tiers = own_parts(policy, repository).tiers or policy.tiers
        cut_offs = "".join(
            f"; {tier.name} starts at {tier.min_score:g}{' or by share' if tier.top_share else ''}"
            for tier in tiers[1:]
        )
        self.fields["points"].help_text = f"Added to the score{cut_offs}."
        lowest_tier = self.fields["lowest_tier"]
        assert isinstance(lowest_tier, forms.ChoiceField)
        lowest_tier.choices = [("", "Any"), *((t.name, t.name.capitalize()) for t in tiers)]
        if saved:
            # The rule's record and the overrides know it by its name.
            del self.fields["name"]

    @property
    def folds(self) -> list[Fold]:
        checklist = Fold("Checklist", [self["checklist"]])
        return [checklist] if self.saved else [checklist, Fold("Name in exports", [self["name"]])]

    def rule(self) -> Rule:
        keys = self.cleaned_data
        return Rule(
            name=self.saved.name if self.saved else keys["name"] or self._free_name(),
            reason=keys["reason"],
            when=self.when.condition(),
            points=keys["points"] or 0,
            lowest_tier=keys["lowest_tier"] or None,
            checklist=keys["checklist"],
            enabled=self.saved.enabled if self.saved else True,
        )

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if name in self._taken:
            raise forms.ValidationError(f"There is a rule named {name} already. Choose another.")
        return name

    def clean(self) -> dict[str, Any]:
        effects = ("points", "lowest_tier", "checklist")
        if not any(name in self.errors or self.cleaned_data[name] for name in effects):
            self.add_error("points", "Give points, a lowest tier or a checklist item.")
        return self.cleaned_data

    def _free_name(self) -> str:
        stem = slugify(self.cleaned_data["reason"])[:_STEM_LIMIT].strip("-_") or "rule"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        return next(name for name in names if name not in self._taken)


def ticks(label: str, words: Iterable[tuple[str, str]]) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label,
        choices=[(value, text[0].upper() + text[1:]) for value, text in words],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


def size(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, required=False)


@dataclass(frozen=True)
class ConditionGroup:
    key: str
    title: str
    # The page sends each member's prefix under this name.
    name: str
    members: list["ConditionForm"]


class ConditionForm(forms.Form):
    paths = Lines(
        "Paths", "One a line, as in .gitignore: src/billing/ or *.sql. One matching file is enough."
    )
    changed_lines = Lines(
        "Patterns",
        r"One regular expression a line, such as \bledger\.post\( or (?i)iban. One added or "
        "removed line is enough, and the reviewer is shown it. Docs and tests count only if you "
        "give paths or kinds.",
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
            # Checkboxes have no order, and a new order would show as a change.
            if name not in self.changed_data:
                keys[name] = self.initial.get(name, ())
        for group in self.groups:
            keys[group.key] = [member.condition() for member in group.members]
        return Condition.model_validate(keys)

    def clean_paths(self) -> tuple[str, ...]:
        paths: tuple[str, ...] = self.cleaned_data["paths"]
        if paths:
            with _as_form_error():
                path_matcher(paths)
        return paths

    def clean_changed_lines(self) -> tuple[str, ...]:
        patterns: tuple[str, ...] = self.cleaned_data["changed_lines"]
        if len(patterns) > MAX_PATTERNS:
            raise forms.ValidationError(f"Give {MAX_PATTERNS} patterns at most.")
        with _as_form_error():
            for pattern in patterns:
                line_matcher(pattern)
        return patterns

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

    def _group(self, key: str, data: QueryDict | None) -> ConditionGroup:
        name = self.add_prefix(key)
        saved = {f"{name}-{n}": inner for n, inner in enumerate(self.initial.get(key, ()))}
        sent = saved if data is None else dict.fromkeys(data.getlist(name))
        members = [
            ConditionForm(data, saved.get(prefix), prefix=prefix, depth=self._depth + 1)
            for prefix in sent
            if prefix.startswith(f"{name}-") and self._depth <= _DEEPEST
        ]
        return ConditionGroup(key, _GROUPS[key], name, members)


@contextmanager
def _as_form_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        cause = str(error)
        raise forms.ValidationError(f"{cause[0].upper()}{cause[1:]}.") from error


def _as_typed(points: float) -> str:
    return str(points).removesuffix(".0") if points else ""
