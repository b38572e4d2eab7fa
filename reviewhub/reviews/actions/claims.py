"""Claims, which show others that a pull is being checked. They are advisory, not locks."""

from datetime import timedelta

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks
from reviewhub.models import Involvement, Pull, User
from reviewhub.reviews.queries import claims


@transaction.atomic
def take(*, pull: Pull, reviewer: User) -> None:
    pull = locks.open_pull(pull)
    if not claims.live().filter(pull=pull, reviewer=reviewer).exists():
        audit.record("claim.taken", "took the pull", actor=reviewer, pull=pull)
    renew(pull, reviewer)


@transaction.atomic
def release(*, pull: Pull, reviewer: User) -> None:
    """Drops the claim, and keeps the reviewer's answers."""
    pull = locks.pull(pull)
    if claims.live().filter(pull=pull, reviewer=reviewer).update(active_at=None):
        audit.record("claim.released", "released the pull", actor=reviewer, pull=pull)


def renew(pull: Pull, reviewer: User) -> None:
    """The caller holds the lock."""
    now = clock.now()
    if not pull.involvements.filter(reviewer=reviewer).update(active_at=now):
        Involvement.objects.create(pull=pull, reviewer=reviewer, active_at=now)


def end(pull: Pull, reviewer: User) -> None:
    pull.involvements.filter(reviewer=reviewer).update(active_at=None)


def note_view(*, pull: Pull) -> None:
    """Pulls that someone is looking at are polled first."""
    now = clock.now()
    if not pull.is_open or (pull.viewed_at and now - pull.viewed_at <= timedelta(minutes=1)):
        return
    Pull.objects.filter(pk=pull.pk).update(viewed_at=now)
