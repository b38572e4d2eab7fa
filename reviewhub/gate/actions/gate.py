"""Re-evaluating a pull and storing its verdict. The caller holds the lock."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from operator import attrgetter

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import enqueue, hooks, locks
from reviewhub.core.actions.hooks import Hook
from reviewhub.core.domain.checks import CheckState
from reviewhub.core.domain.forge_facts import Suite
from reviewhub.core.domain.tiers import Tier
from reviewhub.environments import queries as environments
from reviewhub.gate.actions import comments, statuses
from reviewhub.gate.domain.gate import (
    Decision,
    GateFacts,
    Verdict,
    counting_sign_offs,
    decide,
    shortfall,
)
from reviewhub.gate.domain.stages import Stage, outcome_of, stage_of
from reviewhub.gate.queries import gate as gate_queries
from reviewhub.gate.queries.batch import PullBatch
from reviewhub.models import HumanCheck, Pull, VerdictHistory
from reviewhub.policy.actions import policies, scoring
from reviewhub.policy.queries.policies import terms_for
from reviewhub.replays.domain.rounds import ReplayStanding

# For a pull that could not be scored, where only a waiver or an error can come out.
_NO_TERMS = Tier(name="unscored", min_score=0, sign_offs=1)
_RECORDED = attrgetter("revision_id", "verdict", "reason", "outcome", "tier", "policy_version_id")
# The fields of a verdict that the commit status shows.
_POSTED = attrgetter("revision_id", "verdict", "reason")
_COLUMNS = [field.attname for field in Pull._meta.concrete_fields]
# The fields through which a new policy or score can change the report.
_COUNTED = {"agent", "needed_check_at", "cleared_at"}

# Open pulls, before their verdicts and stages are derived.
evaluating: Hook[[PullBatch]] = Hook()
# Open pulls, and by pull id and reviewer whether each standing sign-off counts.
evaluated: Hook[[PullBatch, Mapping[int, Mapping[str, bool]]]] = Hook()


def reevaluate(*, pull: Pull) -> None:
    reevaluate_each(repository_id=pull.repository_id, pull_ids=[pull.pk])


@transaction.atomic
def reevaluate_each(*, repository_id: int, pull_ids: Sequence[int]) -> None:
    """Takes the lock, then scores the open pulls again and stores their verdicts."""
    pulls = [pull for pull in locks.pulls(repository_id, pull_ids) if pull.is_open]
    if not pulls:
        return
    batch, before = PullBatch(pulls), [vars(pull).copy() for pull in pulls]
    _derive(batch, rescore=True)
    to_recount = []
    for pull, held in zip(pulls, before, strict=True):
        changed = [name for name in _COLUMNS if getattr(pull, name) != held[name]]
        pull.save(update_fields=changed)
        if _COUNTED.intersection(changed):
            to_recount.append(pull)
    comments.enqueue_comments(batch)
    hooks.pulls_changed(to_recount)


def refresh(pull: Pull, *, rescore: bool = False) -> None:
    """Recomputes the pull's verdict and stage, saves it, and enqueues its status and comment.

    A merged or closed pull is saved with the verdict that it had.
    """
    batch = PullBatch([pull])
    if pull.is_open:
        _derive(batch, rescore=rescore)
    pull.save()
    comments.enqueue_comments(batch)
    hooks.pulls_changed([pull])


def _derive(batch: PullBatch, *, rescore: bool) -> None:
    """Sets the open pulls' scores, verdicts and stages. The caller saves the pulls."""
    now, version_id = clock.now(), policies.version_id_in_force()
    if unscored := [p for p in batch.pulls if rescore or p.policy_version_id != version_id]:
        scoring.score(unscored, version_id=version_id)
    evaluating(batch)
    signers = {}
    for pull, facts in zip(batch.pulls, evaluate(batch.pulls), strict=True):
        _place_in_queue(pull, facts, batch, now)
        terms = terms_for(pull) or _NO_TERMS
        signers[pull.pk] = {each.reviewer: not shortfall(each, terms) for each in facts.sign_offs}
    _record_verdicts(batch, now)
    evaluated(batch, signers)


def evaluate(pulls: Sequence[Pull], *, until: datetime | None = None) -> list[GateFacts]:
    """Sets each pull's verdict without saving it, and returns the facts that decided it."""
    tiers = [terms_for(pull) for pull in pulls]
    every = gate_queries.facts_for_each(pulls, tiers, until=until)
    for pull, tier, facts in zip(pulls, tiers, every, strict=True):
        terms = tier or _NO_TERMS
        decision: Decision = decide(facts, terms)
        pull.verdict, pull.verdict_reason = decision.verdict, decision.reason
        pull.needs_independence = terms.independent
        pull.outcome = outcome_of(decision.verdict, counting_sign_offs(facts.sign_offs, terms))
    return every


def _place_in_queue(pull: Pull, facts: GateFacts, batch: PullBatch, now: datetime) -> None:
    verdict = Verdict(pull.verdict)
    standing = environments.overall(batch.offers[pull.pk])
    has_reply = any(each.is_blocker for each in batch.findings_to_verify[pull.pk])
    pull.suite, pull.environment = pull.current.commit.suite, standing
    stage = stage_of(
        verdict,
        is_draft=pull.is_draft,
        suite=Suite(pull.suite),
        environment=standing,
        has_new_fix=has_reply or _has_new_fix(pull, facts, batch.checks[pull.pk]),
        evidence_waits_on_agent=facts.evidence_waits_on_agent,
        replay=ReplayStanding(pull.replay_standing),
    )
    if stage != pull.stage:
        pull.stage, pull.stage_since = stage, now
    # A person's pull is listed too while it is held up, or nobody would come to clear it.
    pull.is_queued = facts.is_agent_work or facts.checks_every_pull or stage is not Stage.DONE
    if verdict in (Verdict.WAITING, Verdict.BLOCKED) and not pull.is_draft:
        pull.needed_check_at, pull.cleared_at = pull.needed_check_at or now, None
    elif stage is Stage.DONE and pull.needed_check_at:
        pull.cleared_at = pull.cleared_at or now


def _has_new_fix(pull: Pull, facts: GateFacts, checks: Sequence[HumanCheck]) -> bool:
    """A push since a blocker, which nobody has tried and sent back yet."""
    pushed = pull.current.sequence
    if not any(each.sequence < pushed for each in facts.open_blockers):
        return False
    return not any(
        check.state == CheckState.CHANGES_REQUESTED and check.revision_id == pull.revision_id
        for check in checks
        if check.sequence > pushed
    )


def _record_verdicts(batch: PullBatch, now: datetime) -> None:
    new, to_post = [], []
    for pull in batch.pulls:
        last, recorded = batch.last_verdicts.get(pull.pk), _history_row(pull, now)
        if last is None or _RECORDED(last) != _RECORDED(recorded):
            new.append(recorded)
        if last is None or _POSTED(last) != _POSTED(recorded):
            to_post.append(pull)
    VerdictHistory.objects.bulk_create(new)
    for pull in to_post:
        enqueue.status(pull.current.commit, pull.repository)
    statuses.enqueue_merge_groups(to_post)


def _history_row(pull: Pull, now: datetime) -> VerdictHistory:
    return VerdictHistory(
        pull_id=pull.pk,
        revision_id=pull.current.pk,
        at=now,
        verdict=pull.verdict,
        reason=pull.verdict_reason,
        outcome=pull.outcome,
        tier=pull.tier,
        policy_version_id=pull.policy_version_id,
    )
