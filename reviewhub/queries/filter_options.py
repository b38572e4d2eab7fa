"""What the filters of the queue and the report offer to a viewer."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet

from reviewhub.domain.forge_facts import PullState
from reviewhub.models import QueueTally, Repository
from reviewhub.queries import kept_plans
from reviewhub.queries.prepared import prepared

# DISTINCT would read every pull. This hops along the index `pull_by_tier_and_agent` from each
# combination to the next, which the ORM cannot express.
_COMBINATIONS = """
    WITH RECURSIVE hops (id) AS (
        SELECT ({first})
        UNION ALL
        SELECT ({next}) FROM hops JOIN reviewhub_pull seen ON seen.id = hops.id
    )
    SELECT tier_rank, tier, agent FROM reviewhub_pull WHERE id IN (SELECT id FROM hops)
"""
# `IS TRUE` keeps the planner from the indexes that begin with the repository.
_HOP = """
    SELECT id FROM reviewhub_pull
    WHERE state = %s AND (repository_id IN ({repositories})) IS TRUE {after}
    ORDER BY tier_rank, tier, agent, repository_id LIMIT 1
"""
# The largest id passes a whole combination. Without `|| ''`, SQLite seeks on the first column only.
_AFTER = """
    AND (tier_rank, tier, agent, repository_id)
    > (seen.tier_rank, seen.tier || '', seen.agent || '', 9223372036854775807)
"""


@dataclass(frozen=True, slots=True)
class InUse:
    # Highest first.
    tiers: list[str]
    agents: list[str]


class Named(NamedTuple):
    name: str
    host: str


def name_columns(repositories: QuerySet[Repository]) -> QuerySet[Repository, tuple[int, str, str]]:
    return repositories.order_by("path").values_list("pk", "path", "connection__host")


def named(found: Sequence[tuple[int, str, str]]) -> dict[int, Named]:
    """By id, in order of name. A name has the host only where the path alone is ambiguous."""
    uses = Counter(path.lower() for _, path, _ in found)
    return {
        pk: Named(path if uses[path.lower()] == 1 else f"{host}/{path}", host)
        for pk, path, host in found
    }


def repository_names(repositories: QuerySet[Repository]) -> dict[int, str]:
    return {pk: each.name for pk, each in named(list(name_columns(repositories))).items()}


def in_use(repository_ids: Collection[int], state: PullState) -> InUse:
    """From the pulls and not the policy, which may have dropped a tier or never named an agent."""
    ids = list(repository_ids)
    combinations = _of_open(ids) if state is PullState.OPEN else _of_ended(ids, state)
    found = sorted(combinations, reverse=True)
    return InUse(
        tiers=list(dict.fromkeys(tier for _, tier, _ in found if tier)),
        agents=sorted({agent for _, _, agent in found if agent}),
    )


@prepared
def _of_open(repository_ids: list[int]) -> QuerySet[QueueTally, tuple[int, str, str]]:
    tallies = QueueTally.objects.filter(repository__in=repository_ids)
    return tallies.values_list("tier_rank", "tier", "agent").distinct()


def _of_ended(repository_ids: list[int], state: PullState) -> list[tuple[int, str, str]]:
    if not repository_ids:
        return []
    places = ", ".join("%s" for _ in repository_ids)
    first, following = (_HOP.format(repositories=places, after=each) for each in ("", _AFTER))
    sql = _COMBINATIONS.format(first=first, next=following)
    values = [state.value, *repository_ids] * 2
    return kept_plans.fetch(*kept_plans.with_constants(sql, values, but=int))
