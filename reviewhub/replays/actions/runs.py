"""Keeping a pull's runs in step with its findings and pushes. The caller holds the lock."""

from collections.abc import Iterator, Sequence

from reviewhub.config import clock
from reviewhub.core.actions import audit, outbox
from reviewhub.core.domain.checks import CheckState
from reviewhub.gate.queries.batch import PullBatch
from reviewhub.models import Finding, HumanCheck, Pull, RecipeVersion, ReplayRun
from reviewhub.replays.domain import rounds
from reviewhub.replays.domain.rounds import ReplayFacts, ReplayTurn, RunRole
from reviewhub.replays.queries import assignments, runs


def follow(batch: PullBatch) -> None:
    """Sets each pull's `replay_standing`, for the gate to save."""
    for pull in batch.pulls:
        findings = batch.open_findings[pull.pk]
        expecting = [each for each in findings if each.expectation]
        if not expecting:
            _set_turn(pull, ReplayTurn(), findings)
            continue
        _request_runs(pull, expecting)
        submitted = [each for each in batch.checks[pull.pk] if each.submitted_at]
        turn = rounds.turn(
            list(_facts(pull, expecting, submitted)),
            has_blocker=any(each.is_blocker for each in findings),
            is_answered=any(
                each.revision_id == pull.revision_id and each.sequence > pull.current.sequence
                for each in submitted
            ),
            pushed_at=pull.current.began_at,
            now=clock.now(),
        )
        _set_turn(pull, turn, expecting)


def _set_turn(pull: Pull, turn: ReplayTurn, findings: Sequence[Finding]) -> None:
    if turn.standing.holds_call and not pull.is_held_by_replay:
        # A claim from when they reported it would keep the pull in their own turn.
        finders = {each.finder_id for each in findings}
        pull.involvements.filter(reviewer__in=finders).update(active_at=None)
    if turn.until and turn.until != pull.replay_holds_until:
        _watch(pull, after=(turn.until - clock.now()).total_seconds())
    if turn.standing is rounds.ReplayStanding.SENT_BACK and not pull.is_sent_back_by_replay:
        said = f"A replay sent {pull.head_sha[:8]} back to the agent"
        audit.record("replay.sent_back", said, pull=pull)
        _watch(pull)
    pull.replay_standing, pull.replay_holds_until = turn.standing, turn.until


def _request_runs(pull: Pull, findings: Sequence[Finding]) -> None:
    has_runner = bool(assignments.runners_for(pull.repository))
    version = assignments.recipe_for(pull.repository) if has_runner else None
    held = runs.by_finding(findings)
    for finding in findings:
        if not (has_runner or finding.pk in held):
            continue
        replay = assignments.playable(finding)
        digest = replay.digest if replay else ""
        known = held[finding.pk].runs if finding.pk in held else ()
        outdated = [each.pk for each in known if _is_outdated(each, pull, digest, version)]
        if outdated:
            ReplayRun.objects.filter(pk__in=outdated).delete()
        if not (replay and has_runner and (version or assignments.visited_preview(finding))):
            continue
        kept = runs.FindingRuns([each for each in known if each.pk not in outdated], pull.head_sha)
        for role, sha in _missing(finding, pull, kept, can_build=version is not None):
            finding.replay_runs.create(
                role=role, sha=sha, digest=digest, revision=pull.current, recipe_version=version
            )
            _watch(pull)


def _is_outdated(run: ReplayRun, pull: Pull, digest: str, version: RecipeVersion | None) -> bool:
    if run.digest != digest:
        return True
    if run.result and not run.was_not_played:
        return False
    if run.result and version is None and run.role == RunRole.FOUND and run.sha != pull.head_sha:
        # Its preview is gone, so it gets no other try, and its cause is all that there is to show.
        return False
    if run.recipe_version_id != (version.pk if version else None):
        return True
    # What could not be started gets another try with each push.
    is_overtaken = run.revision_id != pull.revision_id
    return is_overtaken and (run.was_not_played or run.role == RunRole.PUSH or version is None)


def _missing(
    finding: Finding, pull: Pull, kept: runs.FindingRuns, *, can_build: bool
) -> Iterator[tuple[RunRole, str]]:
    found_on = finding.revision.sha
    if kept.found is None:
        # A host's preview shows only the head.
        if not (assignments.may_run(pull, found_on) and (can_build or found_on == pull.head_sha)):
            return
        yield RunRole.FOUND, found_on
    elif kept.found.result and not kept.is_trusted:
        return
    if kept.head is None and pull.head_sha != found_on and assignments.may_run(pull, pull.head_sha):
        yield RunRole.PUSH, pull.head_sha
    if kept.base is None and can_build:
        yield RunRole.BASE, ""


def _facts(
    pull: Pull, findings: Sequence[Finding], submitted: Sequence[HumanCheck]
) -> Iterator[ReplayFacts]:
    last_words = {each.reviewer_id: each.state for each in submitted}
    requests = [each for each in submitted if each.state == CheckState.CHANGES_REQUESTED]
    held = runs.by_finding(findings)
    for finding in findings:
        its = held.get(finding.pk)
        if not (its and its.found and its.head and finding.sequence < pull.current.sequence):
            continue
        since = max(
            [finding.opened_at, *(each.submitted_at or each.started_at for each in requests)]
        )
        yield ReplayFacts(
            found=its.found.outcome,
            head=its.head.outcome,
            known_at=max(each.finished_at or each.requested_at for each in (its.found, its.head)),
            earlier_rounds=sum(
                each != its.head and each.requested_at >= since for each in its.wrong_pushes
            ),
            is_blocker=finding.is_blocker,
            finder_signed_off=last_words.get(finding.finder_id) == CheckState.SIGNED_OFF,
        )


def _watch(pull: Pull, *, after: float = 0) -> None:
    outbox.enqueue(
        outbox.Job.WATCH_REPLAYS, pull.pk, repository_id=pull.repository_id, delay_seconds=after
    )
