from collections.abc import Collection
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import TypeAdapter, ValidationError

from reviewhub.policy.domain.authorship import UNNAMED_AGENT
from reviewhub.policy.domain.built_ins import with_missing_marks_disabled
from reviewhub.policy.domain.signals import AgentSignals
from reviewhub.policy.web.row_forms import RemovableForm

SIGNALS = {
    "pull_authors": "People whose pulls always count",
    "logins": "Accounts",
    "emails": "Email addresses",
    "author_suffixes": "Author suffixes",
    "trailers": "Trailers",
    "task_link_prefixes": "Task links",
    "phrases": "Phrases",
    "subject_prefixes": "Commit prefixes",
    "labels": "Labels",
    "branch_prefixes": "Branch prefixes",
    "numbered_branch_prefixes": "Numbered branch prefixes",
    "requester_phrases": "Requester phrases",
}


class SignalField(forms.CharField):
    """One entry a line, checked by the policy's own type for that list."""

    def __init__(self, key: str) -> None:
        described = AgentSignals.model_fields[key]
        self._entries: TypeAdapter[tuple[str, ...]] = TypeAdapter(described.rebuild_annotation())
        super().__init__(
            label=SIGNALS[key],
            help_text=described.description or "",
            required=False,
            widget=forms.Textarea({"rows": 2, "spellcheck": "false"}),
        )

    def clean(self, value: object) -> tuple[str, ...]:
        lines = [line.strip() for line in super().clean(value).splitlines() if line.strip()]
        try:
            return self._entries.validate_python(lines)
        except ValidationError as refusal:
            raise forms.ValidationError(
                [
                    f"“{each['input']:.60}”: {each['msg'].removeprefix('Value error, ')}."
                    for each in refusal.errors()
                ]
            ) from None


class AgentForm(RemovableForm):
    name = forms.RegexField(
        r"^[a-z0-9][a-z0-9._-]*$",
        max_length=40,
        strip=True,
        help_text=AgentSignals.model_fields["name"].description or "",
        error_messages={"invalid": "Use a to z, digits, and . - _ after the first character."},
    )
    is_off = forms.BooleanField(
        label="Switch this agent off",
        required=False,
        help_text="None of its signals then count. Pulls that are already marked keep their mark.",
    )

    def __init__(
        self, data: QueryDict | None, *, agent: AgentSignals | None, taken: Collection[str]
    ) -> None:
        lists = {key: "\n".join(getattr(agent, key)) for key in SIGNALS} if agent else {}
        initial = {"name": agent.name, "is_off": not agent.enabled, **lists} if agent else None
        super().__init__(data, initial=initial)
        self.fields.update({key: SignalField(key) for key in SIGNALS})
        # Pulls keep the name that they were marked with, so a new one would split the reports.
        self.fields["name"].disabled = agent is not None
        self._taken = taken
        self._may_be_blank = agent is not None and not any(lists.values())

    def signal_fields(self) -> list[forms.BoundField]:
        return [self[key] for key in SIGNALS]

    def agent(self) -> AgentSignals:
        typed = {key: self.cleaned_data[key] for key in ("name", *SIGNALS)}
        agent = AgentSignals(enabled=not self.cleaned_data["is_off"], **typed)
        return with_missing_marks_disabled(agent)

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if name in self._taken and not self.initial:
            raise forms.ValidationError(f"There is already an agent named {name}. Edit that one.")
        return name

    def clean(self) -> dict[str, Any] | None:
        is_filled = any(map(self.cleaned_data.get, (*SIGNALS, "is_off")))
        if not (self._may_be_blank or self.errors or is_filled):
            self.add_error(None, "Give at least one signal, or no pull can be detected.")
        return super().clean()


class PullAuthorForm(forms.Form):
    logins = SignalField("pull_authors")

    def __init__(self, data: QueryDict | None, *, agents: Collection[str]) -> None:
        super().__init__(data, initial={"agent": UNNAMED_AGENT})
        self.fields["logins"].label = "Logins on the forge"
        self.fields["logins"].help_text = "One a line."
        self.fields["logins"].required = True
        self.fields["agent"] = forms.ChoiceField(
            label="Count them as the work of",
            help_text=f"Choose {UNNAMED_AGENT} if it varies. A pull's own mark comes first.",
            choices=[(name, name) for name in sorted(agents)],
        )
