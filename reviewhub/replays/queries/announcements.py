"""The comment that sends a wrong push back to an agent on the forge."""

from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import QuerySet

from reviewhub.core.domain.checks import CheckState
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.models import Pull, ReplayRun
from reviewhub.policy.domain import mentions
from reviewhub.policy.queries import policies
from reviewhub.replays.domain.replay import ReplayResult
from reviewhub.replays.domain.rounds import RunRole
from reviewhub.replays.queries import assignments, runs
from reviewhub.reviews.domain.agent_message import ChangeRequest, still_wrong_text
from reviewhub.reviews.domain.findings import FindingState
from reviewhub.reviews.queries import findings


@dataclass(frozen=True, slots=True)
class DueComment:
    sha: str
    text: str
    sending_since: datetime | None


def runs_on(pull: Pull, sha: str) -> QuerySet[ReplayRun]:
    return ReplayRun.objects.filter(finding__pull=pull, role=RunRole.PUSH, sha=sha)


def due(pull: Pull) -> DueComment | None:
    """One for each push, and only once a person has asked: a mention can start paid work."""
    if not (pull.is_open and pull.is_sent_back_by_replay and pull.repository.is_enforced):
        return None
    on_head = runs_on(pull, pull.head_sha)
    if (
        on_head.filter(is_announced=True).exists()
        or assignments.unfinished().filter(pk__in=on_head).exists()
        or not pull.human_checks.filter(state=CheckState.CHANGES_REQUESTED).exists()
    ):
        return None
    rows = list(pull.findings.filter(state=FindingState.OPEN).order_by("pk"))
    held = runs.by_finding(rows)
    wrong = [
        replace(findings.to_quote(each), replay_result=its.in_words)
        for each in rows
        if (its := held.get(each.pk))
        and its.latest
        and its.latest.outcome is ReplayResult.STILL_WRONG
    ]
    agents = policies.for_pull(pull).agents
    request = ChangeRequest(
        key=pull.head_sha,
        forge=ForgeKind(pull.repository.connection.kind),
        mention=mentions.mention_for(pull.agent, agents),
        triggers=mentions.triggers(agents),
        sha=pull.head_sha,
        page_url=pull.page_url,
        findings=wrong,
        quotes_findings=pull.repository.posts_findings,
    )
    began = on_head.exclude(sending_since=None).values_list("sending_since", flat=True).first()
    return DueComment(pull.head_sha, still_wrong_text(request), began)
