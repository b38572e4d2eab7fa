"""What our comment on a pull should say."""

from collections.abc import Sequence

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.gate.domain.comments import OpenFinding, Summary
from reviewhub.gate.domain.gate import Verdict
from reviewhub.gate.queries import gate
from reviewhub.gate.queries.pull_batch import PullBatch
from reviewhub.models import Pull
from reviewhub.policy.queries import policies
from reviewhub.reviews.domain.findings import Severity


def summary_of(pull: Pull) -> Summary:
    return summaries_of(PullBatch([pull]))[0]


def summaries_of(batch: PullBatch) -> list[Summary]:
    awaiting_only_evidence = _awaiting_only_evidence(batch.pulls)
    return [
        Summary(
            decision=gate.posted_decision(pull),
            head_sha=pull.head_sha,
            page_url=pull.page_url,
            findings=tuple(
                OpenFinding(each.title, Severity(each.severity), each.steps)
                for each in batch.open_findings[pull.pk]
            ),
            quotes_findings=pull.repository.posts_findings,
            state=PullState(pull.state),
            is_draft=pull.is_draft,
            awaits_only_evidence=pull in awaiting_only_evidence,
        )
        for pull in batch.pulls
    ]


def _awaiting_only_evidence(pulls: Sequence[Pull]) -> set[Pull]:
    waiting = (pull for pull in pulls if pull.is_open and pull.verdict == Verdict.WAITING)
    terms = {pull: its for pull in waiting if (its := policies.terms_for(pull)) and its.evidence}
    if not terms:
        return set()
    facts = gate.facts_for_each(list(terms), list(terms.values()))
    return {pull for pull, its in zip(terms, facts, strict=True) if its.evidence_waits_on_agent}
