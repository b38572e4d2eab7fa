"""Loading related rows for several pulls in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Protocol, TypeVar

from django.db.models import Max

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.environments import queries as environments
from reviewhub.gate.domain.comments import Summary
from reviewhub.gate.domain.gate import Verdict
from reviewhub.gate.queries import gate
from reviewhub.models import Finding, HumanCheck, Pull, VerdictHistory
from reviewhub.policy.domain import mentions
from reviewhub.policy.queries import policies
from reviewhub.replays.queries import runs
from reviewhub.reviews.domain.findings import FindingState, ReplyState
from reviewhub.reviews.queries import findings as findings_queries


class _OfPull(Protocol):
    pull_id: int


_Row = TypeVar("_Row", bound=_OfPull)


def by_pull(rows: Iterable[_Row]) -> defaultdict[int, list[_Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.pull_id].append(row)
    return grouped


class PullBatch:
    """Each part is keyed by pull id, and read once, when first needed."""

    def __init__(self, pulls: Sequence[Pull]) -> None:
        self.pulls = pulls
        self._by_id = {pull.pk: pull for pull in pulls}
        self.ids = list(self._by_id)

    @cached_property
    def checks(self) -> defaultdict[int, list[HumanCheck]]:
        """The submitted ones are in the order of their submission."""
        checks = HumanCheck.objects.filter(pull__in=self.ids).select_related("reviewer")
        return by_pull(checks.order_by("sequence", "pk"))

    @cached_property
    def open_findings(self) -> defaultdict[int, list[Finding]]:
        found = list(
            Finding.objects.filter(pull__in=self.ids, state=FindingState.OPEN).order_by("pk")
        )
        for finding in found:
            finding.pull = self._by_id[finding.pull_id]
        return by_pull(found)

    @cached_property
    def findings_to_verify(self) -> defaultdict[int, list[Finding]]:
        """Those with an agent's reply that waits for a person."""
        findings = [each for its in self.open_findings.values() for each in its]
        replies = findings_queries.by_finding(findings)
        return by_pull(
            finding
            for finding in findings
            if any(each.state is ReplyState.TO_VERIFY for each in replies[finding.pk])
        )

    @cached_property
    def offers(self) -> dict[int, list[environments.Offer]]:
        return environments.offers_for_each(self.pulls)

    @cached_property
    def last_verdicts(self) -> dict[int, VerdictHistory]:
        last = (
            VerdictHistory.objects.filter(pull__in=self.ids).values("pull").annotate(last=Max("pk"))
        )
        return {
            each.pull_id: each for each in VerdictHistory.objects.filter(pk__in=last.values("last"))
        }


def summary_of(pull: Pull) -> Summary:
    return summaries_of(PullBatch([pull]))[0]


def summaries_of(batch: PullBatch) -> list[Summary]:
    awaiting_only_evidence = _awaiting_only_evidence(batch.pulls)
    replayed = runs.by_finding([each for its in batch.open_findings.values() for each in its])
    results = {pk: its.in_words for pk, its in replayed.items() if its.head}
    return [
        Summary(
            decision=gate.posted_decision(pull),
            head_sha=pull.head_sha,
            page_url=pull.page_url,
            findings=tuple(
                replace(findings_queries.to_quote(each), replay_result=results.get(each.pk, ""))
                for each in batch.open_findings[pull.pk]
            ),
            is_sent_back_by_replay=pull.is_sent_back_by_replay,
            quotes_findings=pull.repository.posts_findings,
            state=PullState(pull.state),
            is_draft=pull.is_draft,
            awaits_only_evidence=pull in awaiting_only_evidence,
            triggers=mentions.triggers(policies.for_pull(pull).agents),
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
