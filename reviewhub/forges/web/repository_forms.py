from typing import Any

from django import forms

from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.forges.actions.repositories import EVERYONE, Audience
from reviewhub.models import Mode, Repository, Team
from reviewhub.system.queries import administration

FORGES = [(ForgeKind.GITEA, "Gitea"), (ForgeKind.GITHUB, "GitHub"), (ForgeKind.GITLAB, "GitLab")]
OPEN, RESTRICTED = "off", "on"


def token_field(help_text: str) -> forms.Field:
    return forms.CharField(
        label="Access token",
        required=False,
        max_length=2000,
        help_text=help_text,
        # Only ever what was just typed, so that a slip in another field does not lose it.
        widget=forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
    )


class TeamsField(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Team) -> str:
        return obj.name


class AudienceForm(forms.Form):
    """Asks who may see a repository, with no answer chosen beforehand."""

    is_restricted = forms.ChoiceField(
        label="Who may see it here",
        choices=[
            (OPEN, "Everyone: every account and shared chat channel"),
            (RESTRICTED, "Only admins, and any teams ticked"),
        ],
        widget=forms.RadioSelect,
        error_messages={"required": "Say who may see it."},
    )
    teams = TeamsField(administration.teams(), required=False, widget=forms.CheckboxSelectMultiple)

    @property
    def audience(self) -> Audience | None:
        answer, teams = self.cleaned_data["is_restricted"], self.cleaned_data["teams"]
        if answer == OPEN:
            return EVERYONE
        return Audience(is_restricted=True, teams=frozenset(teams)) if answer or teams else None


class OptionalAudienceForm(AudienceForm):
    """For connecting, when it is not yet known whether the repository is private."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        question = self.fields["is_restricted"]
        question.required = False
        question.help_text = "Until this is answered, only admins see a private repository."
        self.order_fields([name for name in self.fields if name not in AudienceForm.base_fields])


class ConnectForm(OptionalAudienceForm):
    kind = forms.TypedChoiceField(label="Forge", choices=FORGES, coerce=ForgeKind)
    web_url = forms.CharField(
        label="Forge address",
        required=False,
        max_length=500,
        widget=forms.TextInput({"placeholder": "https://git.example.com", "inputmode": "url"}),
    )
    path = forms.CharField(
        label="Repository", max_length=500, widget=forms.TextInput({"placeholder": "owner/name"})
    )
    token = token_field(
        "Tested first, then stored encrypted. A public repository can be observed without."
    )
    observe = forms.BooleanField(
        label="Only observe", required=False, help_text="Nothing is written to the forge."
    )
    # The form showed a known repository's mode, so an unticked box is a choice.
    is_again = forms.BooleanField(required=False, widget=forms.HiddenInput)

    @property
    def mode(self) -> Mode | None:
        if self.cleaned_data["observe"]:
            return Mode.OBSERVE
        return Mode.ENFORCE if self.cleaned_data["is_again"] else None

    @classmethod
    def again(cls, repository: Repository) -> "ConnectForm":
        form = cls(
            initial={
                "kind": repository.connection.kind,
                "web_url": repository.connection.web_url,
                "path": repository.path,
                "observe": repository.mode == Mode.OBSERVE,
                "is_again": True,
            }
        )
        form.fields["token"].help_text = "Tested first. Left empty, the stored one is kept."
        if not repository.needs_access_confirmed:
            del form.fields["is_restricted"], form.fields["teams"]
        return form


class GateForm(forms.Form):
    mode = forms.TypedChoiceField(
        choices=[
            (Mode.ENFORCE, "Enforce: post the verdict as a commit status"),
            (Mode.OBSERVE, "Observe: write nothing to the forge"),
        ],
        coerce=Mode,
        widget=forms.RadioSelect,
        help_text="Before observing, stop requiring the status on the forge, or merges will hang.",
    )
    checks_every_pull = forms.BooleanField(
        label="Check every pull", required=False, help_text="People's pulls too, not only agents'."
    )
    suite_names = forms.CharField(
        label="Statuses that make up the suite",
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 3, "placeholder": "ci/*", "spellcheck": "false"}),
        help_text="One a line; * matches anything. "
        "Left empty, all count but those of preview hosts and review bots, "
        "and scanners or linters alone do not make it green.",
    )

    @classmethod
    def of(cls, repository: Repository) -> "GateForm":
        return cls(
            initial={
                "mode": repository.mode,
                "checks_every_pull": repository.checks_every_pull,
                "suite_names": "\n".join(repository.suite_names),
            }
        )

    def clean_suite_names(self) -> list[str]:
        return str(self.cleaned_data["suite_names"]).splitlines()


class FindingsForm(forms.Form):
    always_posts_findings = forms.BooleanField(
        label="Post findings in full, even if this repository is public or restricted",
        required=False,
        help_text="Anyone who can read a pull on the forge will read their titles and steps.",
    )


class ProbeForm(forms.Form):
    uses_probe = forms.BooleanField(
        label="Previews load the probe",
        required=False,
        help_text="Add the tag first: it takes a visit's token back out of the preview's address.",
    )


class AccessForm(AudienceForm):
    @classmethod
    def of(cls, repository: Repository) -> "AccessForm":
        if repository.needs_access_confirmed:
            return cls()
        answer = RESTRICTED if repository.is_restricted else OPEN
        return cls(initial={"is_restricted": answer, "teams": repository.teams.all()})
