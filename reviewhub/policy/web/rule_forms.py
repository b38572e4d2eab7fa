"""The form of a rule: its reason and effects, and the tree of its condition."""

from itertools import count
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import slugify

from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.policy_edits import own_parts
from reviewhub.policy.domain.rule_edits import rules_in
from reviewhub.policy.domain.rules import Rule
from reviewhub.policy.web.rule_conditions import ConditionForm, Fold
from reviewhub.policy.web.rule_fields import TEXT_LIMIT, Lines

# Leaves room for a number within a name's 60 characters.
_STEM_LIMIT = 50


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
        cut_offs = "".join(f"; {tier.name} starts at {tier.min_score:g}" for tier in tiers[1:])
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


def _as_typed(points: float) -> str:
    return str(points).removesuffix(".0") if points else ""
