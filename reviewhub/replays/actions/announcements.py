"""Recording the comment that sends a wrong push back, so that it is posted once."""

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks, outbox
from reviewhub.models import PendingJob, Pull
from reviewhub.replays.queries import announcements
from reviewhub.replays.queries.announcements import DueComment


@transaction.atomic
def begin_write(*, pull: Pull, job: PendingJob) -> DueComment | None:
    """What is due by now. Recorded before sending, since the reply may be lost."""
    pull = locks.pull(pull)
    outbox.require_lease(job)
    if due := announcements.due(pull):
        announcements.runs_on(pull, due.sha).update(sending_since=clock.now())
    return due


@transaction.atomic
def settle(*, pull: Pull, sha: str, refusal: str = "") -> None:
    pull = locks.pull(pull)
    announcements.runs_on(pull, sha).update(is_announced=True, sending_since=None)
    if refusal:
        said = f"The comment that sends {sha[:8]} back to the agent was refused. {refusal}"
        audit.record("replay.comment_refused", said, pull=pull)
