from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from pydantic import TypeAdapter, ValidationError

from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, sent
from reviewhub.policy.domain.authorship import UNNAMED_AGENT
from reviewhub.policy.domain.built_ins import built_in_agents, with_missing_marks_disabled
from reviewhub.policy.domain.edits import edited, own_parts
from reviewhub.policy.domain.mentions import BUILT_IN_MENTIONS, mention_for
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.signals import AgentSignals, Mention
from reviewhub.policy.web.editing import base_of, edit, scope_of, show_policy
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


@dataclass(frozen=True)
class ListedAgent:
    name: str
    # Each kind of signal that it has, and how many.
    signals: list[tuple[str, int]]
    is_own: bool
    is_on: bool


def index(request: SignedInRequest) -> HttpResponse:
    scope, base = scope_of(request), base_of(request)
    own = own_parts(base, scope).agents
    listed = [
        ListedAgent(agent.name, _counted(agent), is_own=agent in own, is_on=agent.enabled)
        for agent in _by_name(base, scope).values()
    ]
    listed.sort(key=lambda each: (not each.is_own, each.name))
    people = sorted(
        (login, agent.name)
        for agent in _by_name(base, scope).values()
        if agent.enabled
        for login in agent.pull_authors
    )
    return show_policy(request, "agents", section="agents", agents=listed, people=people)


def add_pull_authors(request: SignedInRequest) -> HttpResponse:
    scope = scope_of(request)
    known = {name: each for name, each in _by_name(base_of(request), scope).items() if each.enabled}
    form = PullAuthorForm(sent(request), agents=known)

    def change(policy: Policy) -> Policy:
        agent = known[form.cleaned_data["agent"]]
        logins = tuple(dict.fromkeys(agent.pull_authors + form.cleaned_data["logins"]))
        return _with_agent(policy, scope, agent.model_copy(update={"pull_authors": logins}))

    return edit(
        request,
        "pull_authors",
        forms=[form],
        change=change,
        note="Added people whose pulls are always agent work" + (f" in {scope}" if scope else ""),
        back=_list_address(scope),
        section="agents",
        form=form,
    )


def one(request: SignedInRequest) -> HttpResponse:
    """Edits `?agent=`, or without it adds one."""
    scope, base = scope_of(request), base_of(request)
    back = _list_address(scope)
    known, own = _by_name(base, scope), own_parts(base, scope).agents
    name = request.GET.get("agent", "")
    agent = known.get(name)
    if name and agent is None:
        messages.warning(request, "That agent is not in the policy.")
        return redirect(back)
    form = AgentForm(sent(request), agent=agent, taken=known)
    can_be_removed = agent in own and (bool(scope) or name not in built_in_agents())

    def change(policy: Policy) -> Policy:
        if form.is_removed and not can_be_removed:
            raise ValueError("A built-in or inherited agent can only be switched off.")
        if form.is_removed:
            return edited(policy, scope, agents=[each for each in own if each != agent])
        typed = form.agent()
        return policy if typed == agent else _with_agent(policy, scope, typed)

    verb = "Removed" if form.is_removed else "Changed" if agent else "Added"
    return edit(
        request,
        "agent",
        forms=[form],
        change=change,
        note=f"{verb} the agent {form['name'].value()}" + (f" in {scope}" if scope else ""),
        back=back,
        section="agents",
        form=form,
        agent=agent,
        is_own=agent in own,
        can_be_removed=can_be_removed,
        is_replacement=bool(scope) and name in _by_name(base, ""),
    )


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
    mention = forms.CharField(
        required=False,
        max_length=100,
        help_text=AgentSignals.model_fields["mention"].description or "",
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
        self.fields["mention"].initial = mention_for(agent.name, [agent]) if agent else ""
        self.fields.update({key: SignalField(key) for key in SIGNALS})
        # Pulls keep the name that they were marked with, so a new one would split the reports.
        self.fields["name"].disabled = agent is not None
        self._taken = taken
        self._may_be_blank = agent is not None and not any(lists.values())

    def signal_fields(self) -> list[forms.BoundField]:
        return [self[key] for key in SIGNALS]

    def agent(self) -> AgentSignals:
        typed = {key: self.cleaned_data[key] for key in ("name", *SIGNALS)}
        if self.cleaned_data["mention"] != BUILT_IN_MENTIONS.get(typed["name"], ""):
            typed["mention"] = self.cleaned_data["mention"]
        agent = AgentSignals(enabled=not self.cleaned_data["is_off"], **typed)
        return with_missing_marks_disabled(agent)

    def clean_mention(self) -> str:
        try:
            return TypeAdapter[str](Mention).validate_python(self.cleaned_data["mention"])
        except ValidationError:
            raise forms.ValidationError("Give one mention or command, such as @claude.") from None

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


def _with_agent(policy: Policy, scope: str, agent: AgentSignals) -> Policy:
    """A new table goes first, so that it wins a mark that a built-in agent has too."""
    own = own_parts(policy, scope).agents
    if any(each.name == agent.name for each in own):
        return edited(policy, scope, agents=[agent if e.name == agent.name else e for e in own])
    return edited(policy, scope, agents=[agent, *own])


def _list_address(scope: str) -> str:
    return reverse("settings:policy_agents", query={"repository": scope} if scope else None)


def _by_name(policy: Policy, scope: str) -> dict[str, AgentSignals]:
    return {agent.name: agent for agent in (*policy.agents, *own_parts(policy, scope).agents)}


def _counted(agent: AgentSignals) -> list[tuple[str, int]]:
    counts = ((label, len(getattr(agent, key))) for key, label in SIGNALS.items())
    return [(label, count) for label, count in counts if count]


urlpatterns = [
    admin_path("policy/agents/", index, READ, name="policy_agents"),
    admin_path("policy/agents/edit/", one, READ + WRITE, name="policy_agent"),
    admin_path("policy/agents/people/", add_pull_authors, READ + WRITE, name="policy_pull_authors"),
]
