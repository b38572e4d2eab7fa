"""What happens when a pull is merged or closed. The caller holds the lock and saves it."""

from datetime import datetime

from reviewhub.config import clock
from reviewhub.core.actions import audit
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.evidence.actions import evidence
from reviewhub.evidence.domain.evidence_terms import strength_of
from reviewhub.gate.actions import gate
from reviewhub.gate.domain.stages import Outcome, Stage, latest_it_can_be
from reviewhub.models import PolicyVersion, Pull
from reviewhub.policy.actions import file_records, policies, scoring
from reviewhub.policy.queries.policies import terms_for


def end(pull: Pull) -> None:
    pull.ended_at = ended_at = pull.ended_at or clock.now()
    _freeze(pull, at=latest_it_can_be(ended_at))
    pull.stage, pull.stage_since = Stage.DONE, ended_at
    pull.is_queued = bool(pull.agent) or pull.repository.checks_every_pull
    pull.involvements.all().delete()
    if pull.needed_check_at:
        pull.cleared_at = min(pull.cleared_at or ended_at, ended_at)
    if pull.state == PullState.MERGED:
        file_records.count_merge(pull)
    file_records.recount_bug(pull)
    if pull.state != PullState.MERGED:
        audit.record("pull.closed", "Closed without merging", pull=pull)
    elif pull.outcome == Outcome.BYPASSED:
        audit.record("pull.bypassed", f"Merged past the gate: {pull.verdict_reason}", pull=pull)
    else:
        audit.record("pull.merged", f"Merged: {pull.verdict_reason}", pull=pull)


def _freeze(pull: Pull, *, at: datetime) -> None:
    """We may hear of a merge long after it, and nothing done in between may count."""
    evidence.leave_out_later(pull, than=at)
    ruling = pull.rulings.filter(at__lte=at).order_by("pk").last()
    if ruling and ruling.revision_id == pull.revision_id:
        pull.verdict, pull.verdict_reason = ruling.verdict, ruling.reason
        pull.outcome, pull.tier = ruling.outcome, ruling.tier
        pull.policy_version_id = ruling.policy_version_id
        terms = terms_for(pull)
        strength = strength_of(pull.current.evidence.mutation, terms) if terms else None
        pull.mutation = strength or ""
        return
    # This head was never judged before the end.
    then = PolicyVersion.objects.filter(created_at__lte=at).order_by("number").last()
    scoring.score([pull], version_id=then.pk if then else policies.version_id_in_force())
    gate.judge([pull], until=at)
