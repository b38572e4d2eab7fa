"""The agents that are detected, and the signals of each."""

from dataclasses import dataclass

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from reviewhub.core.web.requests import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, sent
from reviewhub.policy.domain.built_ins import built_in_agents
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.policy_edits import edited, own_parts
from reviewhub.policy.domain.signals import AgentSignals
from reviewhub.policy.web.agent_forms import SIGNALS, AgentForm, PullAuthorForm
from reviewhub.policy.web.editing import base_of, edit, scope_of, show_policy


@dataclass(frozen=True)
class Listed:
    name: str
    # Each kind of signal that it has, and how many.
    signals: list[tuple[str, int]]
    is_own: bool
    is_on: bool


def index(request: SignedInRequest) -> HttpResponse:
    scope, base = scope_of(request), base_of(request)
    own = own_parts(base, scope).agents
    listed = [
        Listed(agent.name, _counted(agent), is_own=agent in own, is_on=agent.enabled)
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
