from collections import defaultdict

from ninja import Schema

from reviewhub.core.domain.forge_facts import PullState, Suite
from reviewhub.environments.api import EnvironmentItem
from reviewhub.environments.queries import is_allowed
from reviewhub.gate.domain.gate import Verdict
from reviewhub.models import Environment, Pull
from reviewhub.naming import queries as naming


class PullItem(Schema):
    id: int
    host: str
    repository: str
    number: int
    title: str
    state: PullState
    page_url: str
    branch: str
    head_sha: str
    agent: str | None
    score: float
    tier: str
    verdict: Verdict
    verdict_reason: str
    suite: Suite
    reviewer: str | None
    environments: list[EnvironmentItem]


def pull_items(pulls: list[Pull]) -> list[PullItem]:
    environments = _environments_of(pulls)
    reviewers = naming.names_by_pull(pulls)
    return [
        _item(pull, environments[pull.repository_id, pull.number], reviewers.get(pull.pk))
        for pull in pulls
    ]


def _environments_of(pulls: list[Pull]) -> dict[tuple[int, int], list[EnvironmentItem]]:
    candidates = Environment.objects.select_related("repository__preview_rules").filter(
        repository__in={pull.repository_id for pull in pulls},
        number__in={pull.number for pull in pulls},
    )
    by_pull = defaultdict(list)
    for each in candidates.order_by("name"):
        if is_allowed(each):
            by_pull[each.repository_id, each.number].append(EnvironmentItem.of(each))
    return by_pull


def _item(pull: Pull, environments: list[EnvironmentItem], reviewer: str | None) -> PullItem:
    return PullItem(
        id=pull.pk,
        host=pull.repository.connection.host,
        repository=pull.repository.path,
        number=pull.number,
        title=pull.title,
        state=PullState(pull.state),
        page_url=pull.page_url,
        branch=pull.branch,
        head_sha=pull.head_sha,
        agent=pull.agent or None,
        score=pull.score,
        tier=pull.tier,
        verdict=Verdict(pull.verdict),
        verdict_reason=pull.verdict_reason,
        suite=Suite(pull.suite),
        reviewer=reviewer,
        environments=environments,
    )
