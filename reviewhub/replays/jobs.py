"""Watching a pull for as long as its replays run, or hold back the call to its reviewers."""

from reviewhub.config import clock
from reviewhub.core.actions.outbox import NotYet
from reviewhub.core.adapters.errors import ForgeError, ForgeUnavailable, RateLimited
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.gate.jobs.comments import TIME_TO_LAND
from reviewhub.models import PendingJob, Pull, Repository
from reviewhub.replays.actions import announcements, run_progress
from reviewhub.replays.domain.protocol import RunOutcome
from reviewhub.replays.queries import assignments
from reviewhub.replays.queries.announcements import due
from reviewhub.reviews.domain.agent_message import has_marker_of

EVERY_SECONDS = 10
RETRY_SECONDS = 60


def watch(lease: PendingJob, repository: Repository) -> None:
    pull = repository.pulls.filter(pk=int(lease.key)).first()
    if pull is None or not pull.is_open:
        return
    _find_base(pull, repository)
    run_progress.review_runs(pull=pull)
    pull.refresh_from_db()
    _announce(lease, pull)
    if assignments.unfinished().filter(finding__pull=pull).exists():
        raise NotYet(EVERY_SECONDS)
    if pull.is_open and pull.replay_holds_until:
        raise NotYet(max((pull.replay_holds_until - clock.now()).total_seconds(), 1))


def _announce(lease: PendingJob, pull: Pull) -> None:
    """With a new comment, since an edit of our standing one wakes no agent."""
    if (wanted := due(pull)) is None:
        return
    ref, sha = pull.repository.ref, wanted.sha
    try:
        with forge_of(pull.repository.connection) as forge:
            listed = forge.comments(ref, pull.number)
            authors = {one.author_login for one in listed if has_marker_of(one.body, wanted.text)}
            if not (authors and forge.own_login(ref, sha) in authors):
                if wanted.sending_since and clock.age(wanted.sending_since) < TIME_TO_LAND:
                    raise NotYet(RETRY_SECONDS)
                # The read took time, in which the head or the audience may have changed.
                fresh = announcements.begin_write(pull=pull, job=lease)
                if fresh is None:
                    return
                sha = fresh.sha
                forge.create_comment(ref, pull.number, fresh.text)
    except RateLimited as limit:
        raise NotYet(limit.wait_seconds) from None
    except ForgeUnavailable:
        raise NotYet(RETRY_SECONDS) from None
    except ForgeError as error:
        announcements.settle(pull=pull, sha=sha, refusal=str(error))
    else:
        announcements.settle(pull=pull, sha=sha)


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
