"""Watching a pull for as long as its replays run, or hold back the call to its reviewers."""

from reviewhub.config import clock
from reviewhub.core.actions.outbox import NotYet
from reviewhub.core.adapters.errors import ForgeError
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.models import PendingJob, Pull, Repository
from reviewhub.replays.actions import run_progress
from reviewhub.replays.domain.protocol import RunOutcome
from reviewhub.replays.queries import assignments

EVERY_SECONDS = 10


def watch(lease: PendingJob, repository: Repository) -> None:
    pull = repository.pulls.filter(pk=int(lease.key)).first()
    if pull is None or not pull.is_open:
        return
    _find_base(pull, repository)
    run_progress.review_runs(pull=pull)
    if assignments.unfinished().filter(finding__pull=pull).exists():
        raise NotYet(EVERY_SECONDS)
    pull.refresh_from_db()
    if pull.is_open and pull.replay_holds_until:
        raise NotYet(max((pull.replay_holds_until - clock.now()).total_seconds(), 1))


def _find_base(pull: Pull, repository: Repository) -> None:
    """A failure waits for the next push, since a retry would hold up the rest of this job."""
    unknown = list(assignments.unfinished().filter(finding__pull=pull, sha=""))
    if not unknown:
        return
    try:
        with forge_of(repository.connection) as forge:
            sha = forge.merge_base(repository.ref, forge.pull(repository.ref, pull.number))
    except ForgeError as error:
        outcome = RunOutcome.not_played(f"The base could not be read. {error}")
        for run in unknown:
            run_progress.record_outcome(run=run, outcome=outcome)
    else:
        for run in unknown:
            run_progress.record_base(run=run, sha=sha)
