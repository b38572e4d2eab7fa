"""What the filters of the queue and the report offer to a viewer."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.models import Pull, Repository


@dataclass(frozen=True, slots=True)
class InUse:
    # Highest first.
    tiers: list[str]
    agents: list[str]


class Named(NamedTuple):
    name: str
    host: str
    uses_recipe: bool


def named(repositories: QuerySet[Repository]) -> dict[int, Named]:
    """By id, in order of name. A name has the host only where the path alone is ambiguous."""
    found = repositories.order_by("path").values_list(
        "pk", "path", "connection__host", "uses_recipe"
    )
    uses = Counter(path.lower() for _, path, *_ in found)
    return {
        pk: Named(path if uses[path.lower()] == 1 else f"{host}/{path}", host, uses_recipe)
        for pk, path, host, uses_recipe in found
    }


def repository_names(repositories: QuerySet[Repository]) -> dict[int, str]:
    return {pk: each.name for pk, each in named(repositories).items()}


def in_use(repository_ids: Collection[int], state: PullState) -> InUse:
    """From the pulls and not the policy, which may have dropped a tier or never named an agent."""
    pulls = Pull.objects.filter(state=state, repository__in=repository_ids)
    found = sorted(pulls.values_list("tier_rank", "tier", "agent").distinct(), reverse=True)
    return InUse(
        tiers=list(dict.fromkeys(tier for _, tier, _ in found if tier)),
        agents=sorted({agent for _, _, agent in found if agent}),
    )
