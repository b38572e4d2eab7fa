"""What is stored about several pulls of one repository, in as few queries as for one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Protocol, TypeVar

from django.db.models import Max

from reviewhub.environments.queries import environments
from reviewhub.models import Finding, HumanCheck, Pull, Ruling
from reviewhub.reviews.domain.finding_replies import ReplyState
from reviewhub.reviews.domain.findings import FindingState
from reviewhub.reviews.queries import finding_replies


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
        replies = finding_replies.by_finding(findings)
        return by_pull(
            finding
            for finding in findings
            if any(each.state is ReplyState.TO_VERIFY for each in replies[finding.pk])
        )

    @cached_property
    def offers(self) -> dict[int, list[environments.Offer]]:
        return environments.offers_for_each(self.pulls)

    @cached_property
    def last_rulings(self) -> dict[int, Ruling]:
        last = Ruling.objects.filter(pull__in=self.ids).values("pull").annotate(last=Max("pk"))
        return {each.pull_id: each for each in Ruling.objects.filter(pk__in=last.values("last"))}
