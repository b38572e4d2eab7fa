"""Enqueuing updates to our comment on a pull, and recording their results."""

from datetime import timedelta

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import locks, outbox
from reviewhub.gate.domain.comments import Summary, comment_text, digest_of
from reviewhub.gate.queries.batch import PullBatch, summaries_of
from reviewhub.models import PendingJob, Pull, PullComment

# Changes that follow a write this closely go out together.
BETWEEN_WRITES = timedelta(seconds=10)
BETWEEN_LOOKS = timedelta(seconds=30)


def enqueue_comment(pull: Pull) -> None:
    """The caller holds the lock."""
    enqueue_comments(PullBatch([pull]))


def enqueue_comments(batch: PullBatch) -> None:
    if not any(pull.repository.is_enforced for pull in batch.pulls):
        return
    known = {each.pull_id: each for each in PullComment.objects.filter(pull__in=batch.ids)}
    for pull, summary in zip(batch.pulls, summaries_of(batch), strict=True):
        _enqueue_if_outdated(pull, known.get(pull.pk), summary)


def _enqueue_if_outdated(pull: Pull, known: PullComment | None, summary: Summary) -> None:
    may_be_there = known is not None and bool(known.external_id or known.creating_since)
    if not (may_be_there or summary.deserves_a_comment):
        return
    if known is None or known.settled_at is None:
        _enqueue(pull)
    elif known.settled_digest != digest_of(comment_text(summary)):
        _enqueue(pull, after=BETWEEN_WRITES - clock.age(known.settled_at))
    elif pull.is_open and known.settled_at < pull.read_at <= clock.now():
        # A pull is read again when something happened on it: perhaps our comment was deleted.
        _enqueue(pull, after=BETWEEN_LOOKS - clock.age(known.settled_at))


@transaction.atomic
def begin_write(*, pull: Pull, job: PendingJob, is_new: bool) -> bool:
    """Recorded before sending, since the reply may be lost. False if the job lost its lease."""
    locks.repository(pull.repository_id)
    if not outbox.is_held(job):
        return False
    new = {"external_id": None, "creating_since": clock.now()} if is_new else {}
    PullComment.objects.update_or_create(pull=pull, defaults={"shown_digest": "", **new})
    return True


def record_not_created(*, pull: Pull) -> None:
    PullComment.objects.filter(pull=pull).update(creating_since=None)


@transaction.atomic
def record_shown(*, pull: Pull, job: PendingJob, comment_id: int | None, text: str) -> None:
    """`comment_id` is None where the pull has no comment and needs none."""
    shown = {"external_id": comment_id, "shown_digest": digest_of(text), "creating_since": None}
    _settle(pull, job, {**shown, "settled_digest": digest_of(text) if comment_id else ""})


@transaction.atomic
def record_refusal(*, pull: Pull, job: PendingJob, text: str) -> None:
    """It is tried again when the pull next changes, and not before."""
    _settle(pull, job, {"settled_digest": digest_of(text)})


def _settle(pull: Pull, job: PendingJob, found: dict[str, object]) -> None:
    pull = locks.pull(pull)
    if outbox.is_held(job):
        found = {**found, "settled_at": clock.now()}
        PullComment.objects.update_or_create(pull=pull, defaults=found)
        # The pull may have gone back to its earlier text meanwhile, which enqueues no job.
        enqueue_comment(pull)
    else:
        # Another job may have written since, so what the forge shows is not known.
        PullComment.objects.filter(pull=pull).update(shown_digest="", settled_digest="")
        _enqueue(pull)


def _enqueue(pull: Pull, *, after: timedelta = timedelta()) -> None:
    delay = max(after.total_seconds(), 0)
    outbox.enqueue(
        outbox.Job.POST_COMMENT, pull.pk, repository_id=pull.repository_id, delay_seconds=delay
    )
