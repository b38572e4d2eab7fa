"""Storing each reviewer's state on a pull, for the queue. The caller holds the lock."""

from collections.abc import Iterator, Mapping
from operator import attrgetter

from reviewhub.core.domain.checks import CheckState, Independence
from reviewhub.gate.domain.stages import ReviewerHistory, ReviewerState, Stage, reviewer_state_of
from reviewhub.gate.queries.batch import PullBatch
from reviewhub.models import Finding, HumanCheck, Involvement, Pull

_STORED = ("pull_id", "reviewer_id", "state", "declared_own")


def refresh(batch: PullBatch, signers: Mapping[int, Mapping[str, bool]]) -> None:
    """`signers` has, by pull id and username, whether each standing sign-off counts."""
    due = [each for pull in batch.pulls for each in _involvements(pull, batch, signers[pull.pk])]
    if not due:
        return
    held = set(Involvement.objects.filter(pull__in=batch.ids).values_list(*_STORED))
    Involvement.objects.bulk_create(
        [each for each in due if attrgetter(*_STORED)(each) not in held],
        update_conflicts=True,
        unique_fields=["pull", "reviewer"],
        update_fields=["state", "declared_own"],
    )


def _involvements(
    pull: Pull, batch: PullBatch, signers: Mapping[str, bool]
) -> Iterator[Involvement]:
    checks = batch.checks[pull.pk]
    replied_to = {each.finder_id for each in batch.findings_to_verify[pull.pk]}
    for reviewer in dict.fromkeys(check.reviewer for check in checks):
        submitted = [each for each in checks if each.reviewer == reviewer and each.submitted_at]
        found = [each for each in batch.open_findings[pull.pk] if each.finder_id == reviewer.pk]
        history = _history(pull, submitted, found, sign_off_counts=signers.get(reviewer.username))
        state = reviewer_state_of(history, Stage(pull.stage))
        if reviewer.pk in replied_to:
            state = ReviewerState.FIX_IS_BACK
        if state.is_back and pull.is_held_by_replay:
            state = ReviewerState.NONE
        yield Involvement(
            pull_id=pull.pk,
            reviewer_id=reviewer.pk,
            state=state,
            declared_own=bool(submitted)
            and submitted[-1].independence == Independence.DECLARED_SELF,
        )


def _history(
    pull: Pull,
    submitted: list[HumanCheck],
    findings: list[Finding],
    *,
    sign_off_counts: bool | None,
) -> ReviewerHistory:
    """`sign_off_counts` is None where no sign-off of theirs stands."""
    last = submitted[-1] if submitted else None
    older = [each for each in findings if each.sequence < pull.current.sequence]
    has_submitted_since = last is not None and last.sequence > pull.current.sequence
    return ReviewerHistory(
        sign_off_stands=sign_off_counts is not None,
        sign_off_counts=bool(sign_off_counts),
        signed_off=last is not None and last.state == CheckState.SIGNED_OFF,
        requested_changes=last is not None and last.state == CheckState.CHANGES_REQUESTED,
        has_answered_push=has_submitted_since
        or any(each.is_blocker and each not in older for each in findings),
        has_finding_before_push=bool(older),
    )
