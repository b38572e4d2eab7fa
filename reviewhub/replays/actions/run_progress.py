"""Giving runs to runners, and recording how they ended."""

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import locks
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.text import storable
from reviewhub.gate.actions import gate
from reviewhub.models import ApiToken, Pull, ReplayRun, Runner
from reviewhub.recipes.actions import archives
from reviewhub.recipes.domain.masking import masked
from reviewhub.recipes.domain.scheduling import LOST_AFTER, SILENT_AFTER
from reviewhub.replays.domain.protocol import RunnerReplay, RunnerReplayRequest, RunOutcome
from reviewhub.replays.domain.replay import Replay, ReplayResult
from reviewhub.replays.domain.rounds import RunRole
from reviewhub.replays.domain.run_limits import cause_to_give_up
from reviewhub.replays.queries import assignments
from reviewhub.reviews.domain.findings import Picture

# Looked at for each request, so that runs that wait for a preview cost little.
MAX_CANDIDATES = 50
PREVIEW_CHANGED = "The preview, or the permission to replay against it, changed meanwhile."


def hand_out(*, token: ApiToken, request: RunnerReplayRequest) -> list[RunnerReplay]:
    """All that the runner should have. They take none of its room for environments."""
    runner = token.runners.filter(external_id=request.runner_id, refusal="").first()
    if runner is None:
        raise Refused("Send a heartbeat first.")
    given = assignments.given_to(token, request.runner_id)
    if (room := request.capacity - given.count()) > 0:
        waiting = assignments.within_reach(token).filter(started_at=None).exclude(sha="")
        # Nobody waits for the base.
        for run in sorted(waiting[:MAX_CANDIDATES], key=lambda each: each.role == RunRole.BASE):
            if room and _take(run, runner):
                room -= 1
    return [each for run in given.all() if (each := assignments.assignment(run))]


def _take(run: ReplayRun, runner: Runner) -> bool:
    if run.recipe_version:
        archive = assignments.archive_of(run)
        url, is_ready = "", archive is not None and archive.is_ready
    else:
        url = assignments.preview_url(run)
        is_ready = bool(url)
    untaken = ReplayRun.objects.filter(pk=run.pk, started_at=None, result="")
    return is_ready and bool(untaken.update(runner=runner, started_at=clock.now(), preview_url=url))


@transaction.atomic
def record_outcome(*, run: ReplayRun, outcome: RunOutcome, picture: Picture | None = None) -> None:
    """Nothing is kept of a run whose commit or expectation has been replaced."""
    pull = locks.pull(run.finding.pull)
    fresh = assignments.unfinished().filter(pk=run.pk).first()
    if fresh is None:
        return
    replay = assignments.playable(fresh.finding)
    if replay and replay.digest == fresh.digest:
        if fresh.preview_url and fresh.preview_url != assignments.preview_url(fresh):
            outcome, picture = RunOutcome.not_played(PREVIEW_CHANGED), None
        _finish(fresh, outcome, replay, picture)
    gate.refresh(pull)


def _finish(run: ReplayRun, outcome: RunOutcome, replay: Replay, picture: Picture | None) -> None:
    steps = [
        *(f"Sign in: {each.words}" for each in replay.sign_in),
        *(each.words for each in replay.steps),
        replay.expectation.words,
    ]
    is_judged = outcome.result is not ReplayResult.COULD_NOT_REPLAY
    if outcome.step > len(steps) or (is_judged and outcome.step != len(steps)):
        raise Refused(f"Only step {len(steps)}, the last, can tell right from wrong.")
    run.result, run.finished_at = outcome.result, clock.now()
    run.step, run.step_words = outcome.step, steps[outcome.step - 1] if outcome.step else ""
    run.detail = masked(storable(outcome.detail), assignments.secrets_for(run).values())
    if picture:
        run.picture, run.media_type = picture.content, picture.media_type
    run.save()


def record_base(*, run: ReplayRun, sha: str) -> None:
    ReplayRun.objects.filter(pk=run.pk, sha="").update(sha=sha)


def review_runs(*, pull: Pull) -> None:
    """Asks for their files, gives up those that are late, and ends a hold that has run out."""
    runners = [each for each in assignments.runners_for(pull.repository) if not _is_lost(each)]
    for run in assignments.unfinished().filter(finding__pull=pull):
        version = run.recipe_version
        cause = cause_to_give_up(
            requested_at=run.requested_at,
            started_at=run.started_at,
            has_runner=any(not run.started_at or each.pk == run.runner_id for each in runners),
            build_minutes=version.recipe.build_minutes if version else 0,
            now=clock.now(),
        )
        if not cause and version and run.sha:
            cause = archives.request_archive(repository=pull.repository, sha=run.sha).failure
        if not cause and run.preview_url and run.preview_url != assignments.preview_url(run):
            cause = PREVIEW_CHANGED
        if cause:
            record_outcome(run=run, outcome=RunOutcome.not_played(cause))
    if pull.replay_holds_until and pull.replay_holds_until <= clock.now():
        with transaction.atomic():
            gate.refresh(locks.pull(pull))


def _is_lost(runner: Runner) -> bool:
    """Not at the first silence: after the server's own outage, every runner looks silent."""
    is_missed = runner.missed_at is not None and clock.age(runner.missed_at) >= LOST_AFTER
    return bool(runner.refusal) or (is_missed and clock.age(runner.seen_at) >= SILENT_AFTER)
