from datetime import timedelta

from django import forms

from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.core.queries.repositories import connected
from reviewhub.forges.web.repository_forms import FORGES, OptionalAudienceForm, token_field
from reviewhub.gate.actions.pauses import REASON_LIMIT
from reviewhub.models import Mode

_LENGTHS = [(30, "30 minutes"), (60, "1 hour"), (240, "4 hours"), (480, "8 hours")]


class AddManyForm(OptionalAudienceForm):
    kind = forms.TypedChoiceField(label="Forge", choices=FORGES, coerce=ForgeKind)
    web_url = forms.CharField(
        label="Forge address",
        required=False,
        max_length=500,
        widget=forms.TextInput({"placeholder": "https://git.example.com", "inputmode": "url"}),
        help_text="Not needed for github.com or gitlab.com, or with whole addresses.",
    )
    token = token_field("One for them all, stored encrypted.")
    owner = forms.CharField(
        label="Organisation, user or group",
        required=False,
        max_length=500,
        widget=forms.TextInput({"placeholder": "acme"}),
        help_text="Fills in the list below, for you to look over.",
    )
    pasted = forms.CharField(
        label="Repositories",
        required=False,
        max_length=200_000,
        widget=forms.Textarea(
            {"rows": 10, "placeholder": "acme/shop\nacme/warehouse", "spellcheck": "false"}
        ),
        help_text="Paths or addresses, on lines or with commas.",
    )


class ModesForm(forms.Form):
    repositories = forms.ModelMultipleChoiceField(
        connected(),
        error_messages={
            "required": "Tick at least one repository.",
            "invalid_choice": "One of those repositories is no longer connected.",
        },
    )
    mode = forms.TypedChoiceField(choices=[(mode, mode) for mode in Mode], coerce=Mode)
    confirmed = forms.BooleanField(required=False)


class PauseForm(forms.Form):
    reason = forms.CharField(
        max_length=REASON_LIMIT,
        error_messages={"required": "Say why the gate is paused."},
        help_text="Shown on every page, and in each pull's status.",
    )
    minutes = forms.IntegerField(
        label="For",
        min_value=1,
        max_value=24 * 60,
        initial=60,
        error_messages={"max_value": "A pause lasts 24 hours at most."},
        widget=forms.Select(choices=[*_LENGTHS, (24 * 60, "24 hours")]),
    )

    @property
    def length(self) -> timedelta:
        return timedelta(minutes=self.cleaned_data["minutes"])
