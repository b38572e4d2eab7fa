"""The tiers: where each starts, and what it asks for."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import pairwise
from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict

from reviewhub.core.domain.tiers import Grade, Required, Tier
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, sent
from reviewhub.policy.domain import tier_edits
from reviewhub.policy.domain.edits import edited, own_parts
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.rules import Rule
from reviewhub.policy.web.editing import base_of, edit, scope_of
from reviewhub.policy.web.row_forms import InheritForm, RowForm, as_opened, refuse_repeats
from reviewhub.policy.web.rule_forms import ticks

_VISITS = [
    (Grade.NONE, "Not required"),
    (Grade.OPENED, "Opened"),
    (Grade.STAYED, "Stayed"),
    (Grade.INTERACTED, "Interacted"),
]
_EVIDENCE = [
    (Required.TESTS, "Tests"),
    (Required.MUTATION, "Mutation score"),
    (Required.ANALYSIS, "Static analysis"),
    (Required.CONTRACTS, "Contracts"),
    (Required.BEHAVIOUR, "Behavioural diff"),
    (Required.SELF_TEST, "Agent's self-test"),
]
_USUAL_THRESHOLD: float = Tier.model_fields["mutation_threshold"].default
_MAX_NAMED = 4


def index(request: SignedInRequest) -> HttpResponse:
    scope, base = scope_of(request), base_of(request)
    own = own_parts(base, scope).tiers
    shown = own or base.tiers
    rows = TierRows(
        sent(request),
        tiers=shown,
        rules=tier_edits.rules_bound_to_tiers(base, scope),
        inherited_rules=tier_edits.inherited_rules(base, scope),
    )
    stay = StayForm(sent(request), initial={"stay_seconds": base.stay_seconds})
    inherit = InheritForm(sent(request))
    goes_back = bool(scope) and inherit.is_chosen

    def change(policy: Policy) -> Policy:
        if goes_back:
            return edited(policy, scope, tiers=None)
        if rows.tiers() != shown:
            policy = tier_edits.with_tiers(policy, scope, rows.tiers(), rows.renamed())
        return policy if scope else edited(policy, "", **stay.cleaned_data)

    return edit(
        request,
        "tiers",
        forms=[] if goes_back else [rows] if scope else [rows, stay],
        change=change,
        note=f"Changed the tiers of {scope}" if scope else "Changed the tiers",
        back=request.get_full_path(),
        section="tiers",
        rows=rows,
        stay=stay,
        inherit=inherit,
        is_own=bool(scope and own),
    )


class StayForm(forms.Form):
    stay_seconds = forms.IntegerField(
        label="Seconds for “stayed”",
        min_value=1,
        max_value=3600,
        help_text="How long a reviewer must spend in the environment for that grade.",
    )


class TierForm(RowForm):
    name = forms.RegexField(
        r"^[a-z][a-z0-9_-]*$",
        max_length=30,
        strip=True,
        error_messages={"invalid": "Use a to z, digits, - and _, starting with a letter."},
    )
    min_score = forms.FloatField(label="From score", min_value=0, max_value=100)
    top_percent = forms.DecimalField(
        label="Or riskiest, %",
        min_value=Decimal("0.1"),
        max_value=Decimal("99.9"),
        required=False,
    )
    sign_offs = forms.IntegerField(label="Sign-offs", min_value=0, max_value=5, initial=1)
    visit = forms.TypedChoiceField(choices=_VISITS, coerce=Grade, initial=Grade.NONE)
    sample_percent = forms.DecimalField(label="Sample, %", min_value=0, max_value=100, initial=0)
    independent = forms.BooleanField(label="Independent of the requester", required=False)
    accept_ran = forms.BooleanField(label="A local run will do", required=False, initial=True)
    require_recorded = forms.BooleanField(label="Only if it is recorded", required=False)
    evidence = ticks("Must pass before a merge", _EVIDENCE)
    mutation_threshold = forms.FloatField(
        label="Mutation threshold, %",
        min_value=0,
        max_value=100,
        required=False,
        widget=forms.NumberInput({"placeholder": _USUAL_THRESHOLD}),
    )

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # Only an imported file can ask for this grade; saving the form must not lose it.
        if self.initial.get("visit") == Grade.RAN:
            self.fields["visit"].choices = [*_VISITS, (Grade.RAN, "Ran")]  # type: ignore[attr-defined]

    @property
    def shows_evidence(self) -> bool:
        is_usual = self["mutation_threshold"].value() in (
            None,
            "",
            _USUAL_THRESHOLD,
            str(_USUAL_THRESHOLD),
        )
        return bool(self["evidence"].value()) or not is_usual

    def clean_mutation_threshold(self) -> float:
        percent: float | None = self.cleaned_data["mutation_threshold"]
        return _USUAL_THRESHOLD if percent is None else percent

    def tier(self) -> Tier:
        given = {key: self.cleaned_data[key] for key in Tier.model_fields if key in self.fields}
        top, sample = self.cleaned_data["top_percent"], self.cleaned_data["sample_percent"]
        return Tier(**given, top_share=top and float(top / 100), sample_rate=float(sample / 100))


class TierRows(forms.formset_factory(TierForm, extra=1)):  # type: ignore[misc]
    def __init__(
        self,
        data: QueryDict | None,
        *,
        tiers: Iterable[Tier],
        rules: tuple[Rule, ...],
        inherited_rules: tuple[Rule, ...],
    ) -> None:
        initial = as_opened(data, [_typed(tier) for tier in tiers], prefix="tiers", key="name")
        super().__init__(data, prefix="tiers", initial=initial)
        self._rules = rules
        self._inherited_rules = inherited_rules

    def tiers(self) -> tuple[Tier, ...]:
        return tuple(row.tier() for row in self._lowest_first())

    def renamed(self) -> dict[str, str]:
        rows = (row for row in self._kept() if row.initial and "name" in row.changed_data)
        return {row.initial["name"]: row.cleaned_data["name"] for row in rows}

    def clean(self) -> None:
        if not self._kept():
            raise forms.ValidationError("Keep at least one tier.")
        refuse_repeats(self._kept(), "name", lambda name: f"There is already a tier named {name}.")
        refuse_repeats(self._kept(), "min_score", lambda _: "Another tier starts at this score.")
        if not any(row.errors for row in self.forms):
            self._check_ladder()
            self._check_rules()

    def _kept(self) -> list[TierForm]:
        return [row for row in self.forms if row.is_kept]

    def _lowest_first(self) -> list[TierForm]:
        return sorted(self._kept(), key=lambda row: row.cleaned_data["min_score"])

    def _check_ladder(self) -> None:
        rows = self._lowest_first()
        if rows[0].cleaned_data["min_score"]:
            rows[0].add_error("min_score", "The lowest tier must start at 0.")
        if rows[0].cleaned_data["top_percent"]:
            rows[0].add_error("top_percent", "The lowest tier takes the rest, so leave this empty.")
        shares = [(row, top) for row in rows[1:] if (top := row.cleaned_data["top_percent"])]
        for (below, lower), (row, top) in pairwise(shares):
            # Two tiers that changed places are refused later, for that cause.
            is_swap = below.initial and self.forms.index(row) < self.forms.index(below)
            if top >= lower and not is_swap:
                row.add_error("top_percent", f"Keep this below the lower tier's {lower}%.")
        for row in reversed(rows):
            if row.cleaned_data["sign_offs"]:
                break
            if row.cleaned_data["sample_percent"]:
                row.add_error("sample_percent", "No higher tier needs a sign-off, so make this 0.")

    def _check_rules(self) -> None:
        names = {row.cleaned_data["name"] for row in self._kept()}
        for row in self.forms:
            old = row.initial.get("name")
            if not old or old in names:
                continue
            if row.is_removed and (rules := _naming(old, self._rules)):
                row.add_error("remove", f"First give these rules another lowest tier: {rules}.")
            elif rules := _naming(old, self._inherited_rules):
                row.add_error(
                    "name", f"Rename it for all repositories: their rules name it ({rules})."
                )


def _typed(tier: Tier) -> dict[str, object]:
    return {
        **tier.model_dump(),
        "min_score": _plain(tier.min_score),
        "mutation_threshold": _plain(tier.mutation_threshold),
        "sample_percent": _percent(tier.sample_rate),
        "top_percent": _percent(tier.top_share) if tier.top_share else "",
    }


def _percent(share: float) -> str:
    # In floats, 0.07 times 100 is not 7.
    return f"{(Decimal(str(share)) * 100).normalize():f}"


def _plain(number: float) -> float:
    return int(number) if number % 1 == 0 else number


def _naming(tier: str, rules: Iterable[Rule]) -> str:
    names = [rule.name for rule in rules if rule.lowest_tier == tier]
    more = len(names) - _MAX_NAMED
    return ", ".join(names[:_MAX_NAMED]) + (f" and {more} more" if more > 0 else "")


urlpatterns = [admin_path("policy/tiers/", index, READ + WRITE, name="policy_tiers")]
