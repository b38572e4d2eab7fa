"""Which repositories differ from the policy, and in what."""

from dataclasses import dataclass

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse

from reviewhub.core.domain.tiers import Tier
from reviewhub.core.queries.repositories import connected
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path
from reviewhub.policy.domain.edits import edited, own_parts
from reviewhub.policy.domain.policy import Override, Policy
from reviewhub.policy.domain.rule_matching import names_repository
from reviewhub.policy.web.editing import base_of, edit, scope_of, show_policy

_PAGES = {
    "rules": "settings:policy",
    "tiers": "settings:policy_tiers",
    "checklist": "settings:policy_checklist",
    "agents": "settings:policy_agents",
}


@dataclass(frozen=True)
class Part:
    section: str
    address: str
    # Empty where it is inherited.
    difference: str


@dataclass(frozen=True)
class ListedOverride:
    repository: str
    parts: list[Part]
    is_connected: bool


def index(request: SignedInRequest) -> HttpResponse:
    names = [repository.full_name for repository in connected()]
    base = base_of(request)
    listed = [
        ListedOverride(
            override.repository,
            _parts(override, base),
            is_connected=any(names_repository(override.repository, name) for name in names),
        )
        for override in base.overrides
    ]
    listed.sort(key=lambda each: each.repository.lower())
    return show_policy(request, "overrides", section="overrides", overrides=listed)


def remove(request: SignedInRequest) -> HttpResponse:
    base = base_of(request)
    override = own_parts(base, scope_of(request))
    back = reverse("settings:policy_overrides")
    if not isinstance(override, Override) or override not in base.overrides:
        messages.info(request, "That repository has no override.")
        return redirect(back)
    others = [each for each in base.overrides if each != override]
    return edit(
        request,
        "override_remove",
        forms=[],
        change=lambda policy: edited(policy, "", overrides=others),
        note=f"Removed the override for {override.repository}",
        back=back,
        section="overrides",
        repository=override.repository,
        parts=_parts(override, base),
    )


def _parts(override: Override, policy: Policy) -> list[Part]:
    rules = [rule.name for rule in override.rules]
    rules += [f"{name} off" for name in override.disabled_rules]
    questions = len(override.checklist or ())
    differences = {
        "rules": ", ".join(rules),
        "tiers": _tier_differences(override.tiers, policy.tiers) if override.tiers else "",
        "checklist": f"{questions} question{pluralize(questions)}" if questions else "",
        "agents": ", ".join(agent.name for agent in override.agents),
    }
    query = {"repository": override.repository}
    return [
        Part(section, reverse(_PAGES[section], query=query), difference)
        for section, difference in differences.items()
    ]


def _tier_differences(own: tuple[Tier, ...], inherited: tuple[Tier, ...]) -> str:
    others = {tier.name: tier for tier in inherited}
    said = []
    for tier in own:
        other = others.pop(tier.name, None)
        if tier != other:
            said.append(f"{tier.name} {'differs' if other else 'added'}")
    return ", ".join([*said, *(f"no {name}" for name in others)]) or "Its own copy"


urlpatterns = [
    admin_path("policy/overrides/", index, READ, name="policy_overrides"),
    admin_path("policy/overrides/remove/", remove, READ + WRITE, name="policy_override_remove"),
]
