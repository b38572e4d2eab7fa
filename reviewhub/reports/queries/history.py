"""What happened to one pull, and how the policy of the time saw it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from pydantic import ValidationError

from reviewhub.core.domain.forge_facts import Suite
from reviewhub.escapes.domain.escapes import EscapeState
from reviewhub.evidence.domain.pull_evidence import ContractState
from reviewhub.evidence.domain.terms import strength_of
from reviewhub.gate.domain.gate import Verdict, shortfall
from reviewhub.gate.domain.stages import latest_it_can_be
from reviewhub.gate.queries import gate
from reviewhub.gate.queries.batch import PullBatch, by_pull
from reviewhub.models import Escape, Finding, HumanCheck, Pull, Revision, VerdictHistory, Waiver
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.queries import policies
from reviewhub.policy.queries.bugs import standing_bugs
from reviewhub.replays.queries import replays


@dataclass(frozen=True, slots=True)
class Placing:
    tier: str
    mutation: str


class _Past(PullBatch):
    """What the histories of several pulls are read from."""

    @cached_property
    def bugs(self) -> defaultdict[int, list[Finding]]:
        """Not those of a second check, which has a figure of its own."""
        found = standing_bugs().filter(pull__in=self.ids).exclude(human_check=None)
        return by_pull(found.order_by("raised_at", "pk"))

    @cached_property
    def tested_bug_ids(self) -> set[int]:
        found = replays.contracts().filter(drafted_from__pull__in=self.ids)
        return set(found.values_list("drafted_from", flat=True))

    @cached_property
    def escapes(self) -> defaultdict[int, list[Escape]]:
        confirmed = Escape.objects.filter(pull__in=self.ids, state=EscapeState.CONFIRMED)
        return by_pull(confirmed.order_by("found_on", "pk"))

    @cached_property
    def revisions(self) -> defaultdict[int, list[Revision]]:
        found = Revision.objects.filter(pull__in=self.ids).select_related("commit")
        found = found.only("pull", "began_at", "evidence_summary", "commit__suite")
        return by_pull(found.order_by("began_at", "pk"))

    @cached_property
    def verdict_history(self) -> defaultdict[int, list[VerdictHistory]]:
        return by_pull(VerdictHistory.objects.filter(pull__in=self.ids).order_by("pk"))

    @cached_property
    def waivers(self) -> defaultdict[int, list[Waiver]]:
        return by_pull(Waiver.objects.filter(pull__in=self.ids).order_by("pk"))


def histories(pulls: Sequence[Pull]) -> list["History"]:
    past = _Past(pulls)
    return [History(pull, past) for pull in pulls]


class History:
    """Each part is read when first needed, since most pulls have few of them."""

    def __init__(self, pull: Pull, past: _Past) -> None:
        self.pull, self._past = pull, past

    @cached_property
    def checks(self) -> dict[int, HumanCheck]:
        return {each.pk: each for each in self._past.checks[self.pull.pk]}

    @property
    def bugs(self) -> list[Finding]:
        return self._past.bugs[self.pull.pk] if self.checks else []

    @property
    def escapes(self) -> list[Escape]:
        return self._past.escapes[self.pull.pk]

    @property
    def waivers(self) -> list[Waiver]:
        return self._past.waivers[self.pull.pk]

    @cached_property
    def revisions(self) -> dict[int, Revision]:
        return {each.pk: each for each in self._past.revisions[self.pull.pk]}

    @property
    def _verdicts(self) -> list[VerdictHistory]:
        return self._past.verdict_history[self.pull.pk]

    def became_test(self, bug: Finding) -> bool:
        return bool(bug.expectation) and bug.pk in self._past.tested_bug_ids

    def suite(self, revision_id: int) -> Suite:
        """As it stands now, since it may end after the finding or the check."""
        return Suite(self.revisions[revision_id].commit.suite)

    def first_contract_failure(self) -> Revision | None:
        for revision in self.revisions.values():
            evidence = revision.evidence if "contracts" in revision.evidence_summary else None
            if not (evidence and evidence.contracts) or (evidence.tests and evidence.tests.failed):
                continue
            if any(each.state is ContractState.FAILED for each in evidence.contracts.results):
                return revision
        return None

    def last_counting_sign_off(self, ended_at: datetime) -> HumanCheck | None:
        if not self.checks or not (terms := policies.terms_for(self.pull)):
            return None
        standing = gate.standing_sign_offs(self.pull, at=latest_it_can_be(ended_at))
        counting = [c for c in standing if not shortfall(gate.as_sign_off(c, self.pull), terms)]
        return max(counting, key=lambda each: (each.submitted_at, each.pk), default=None)

    def placing(self, revision_id: int, at: datetime, *, tier: str = "") -> Placing:
        """`tier` is one that was frozen at that moment."""
        recorded = _in_force(
            [each for each in self._verdicts if each.revision_id == revision_id], at
        )
        return self._placing(revision_id, recorded, tier)

    def placing_in_backlog(self, at: datetime) -> Placing:
        held = [
            each for each in self._verdicts if each.verdict in (Verdict.WAITING, Verdict.BLOCKED)
        ]
        recorded = _in_force(held, at)
        return self._placing(
            recorded.revision_id if recorded else self.pull.current.pk, recorded, ""
        )

    def policy(self, version_id: int | None) -> Policy | None:
        if version_id is None:
            return None
        try:
            return policies.of_version(version_id).for_repository(self.pull.repository.full_name)
        except ValidationError:
            return None

    def _placing(self, revision_id: int, recorded: VerdictHistory | None, tier: str) -> Placing:
        decided = recorded or self.pull
        tier, revision = tier or decided.tier, self.revisions[revision_id]
        policy = (
            self.policy(decided.policy_version_id)
            if "mutation" in revision.evidence_summary
            else None
        )
        if policy is None or tier not in (each.name for each in policy.tiers):
            return Placing(tier, "")
        terms = policy.terms(tier, is_drawn=self.pull.draw < policy.tier(tier).sample_rate)
        return Placing(tier, strength_of(revision.evidence.mutation, terms) or "")


def _in_force(verdict_history: list[VerdictHistory], at: datetime) -> VerdictHistory | None:
    """Of several at that very moment the first, so that a later one moves nothing."""
    found = next(iter(verdict_history), None)
    for recorded in verdict_history:
        if recorded.at == at:
            return recorded
        if recorded.at < at:
            found = recorded
    return found
