"""Resyncing a connection, resuming after a restore, and pruning old rows."""

from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.sessions.models import Session
from django.db import connection, transaction
from django.db.models import CharField, F, Q, QuerySet
from django.db.models.functions import Cast

from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue
from reviewhub.core.actions.outbox import Job
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries.repositories import connected
from reviewhub.forges.actions import connections
from reviewhub.gate.actions import comments
from reviewhub.models import (
    Connection,
    Delivery,
    Finding,
    Notice,
    PendingJob,
    Pull,
    PullComment,
    ReplayRun,
    RevisionLines,
    Runner,
    StoredReply,
    TryLink,
    User,
)
from reviewhub.notifications.domain import NoticeState
from reviewhub.recipes.actions import jobs as recipe_jobs
from reviewhub.recipes.domain.try_links import KEY_LIFE
from reviewhub.replays.domain.rounds import RunRole
from reviewhub.reviews.domain.findings import FindingState

BATCH = 200
DELIVERIES_KEPT_FOR = timedelta(days=7)
RUNNERS_KEPT_FOR = timedelta(days=7)
NOTICES_KEPT_FOR = timedelta(days=90)
# As far back as the policy preview looks.
LINES_KEPT_FOR = timedelta(days=90)
REPLAY_PICTURES_KEPT_FOR = timedelta(days=30)
_EMPTY_PAYLOAD = "{}"


@transaction.atomic
def read_again(*, connection: Connection, actor: User) -> None:
    for repository in connection.repositories.filter(removed_at=None):
        enqueue.everything(repository=repository)
    audit.record("connection.read_again", f"had {connection.host} read again", actor=actor)


@transaction.atomic
def resume(*, made_at: datetime) -> None:
    # The workers that held these leases were running against the old database.
    PendingJob.objects.exclude(lease="").update(lease="", leased_until=None)
    for repository in connected():
        # Reading a commit puts right a status that was posted after the backup.
        enqueue.everything(repository=repository)
        if repository.recipe_versions.exists():
            recipe_jobs.enqueue_follow(repository)
        if repository.is_enforced:
            for pull in repository.pulls.filter(state=PullState.OPEN).iterator(100):
                _mark_comment_unknown(pull, since=made_at)
    audit.record("backup.restored", f"Restored from a backup of {made_at:%Y-%m-%d %H:%M} UTC")


def void_passwords() -> None:
    """For the demo's accounts, whose password is public."""
    User.objects.update(password=make_password(None))


def prune_some() -> bool:
    """One batch of each kind, each in a transaction of its own. False if nothing was left."""
    now = clock.now()
    # An open pull's notices say who has been told of its fix.
    notices = Notice.objects.exclude(state=NoticeState.WAITING).exclude(pull__state=PullState.OPEN)
    deleted = [
        _prune_deliveries(),
        _delete_batch(notices.filter(created_at__lt=now - NOTICES_KEPT_FOR)),
        _delete_batch(StoredReply.objects.filter(used_at__lt=now - connections.KEPT_FOR)),
        _delete_batch(Session.objects.filter(expire_date__lt=now)),
        _delete_batch(
            Runner.objects.exclude(token=None).filter(seen_at__lt=now - RUNNERS_KEPT_FOR)
        ),
        _delete_batch(TryLink.objects.filter(created_at__lt=now - KEY_LIFE)),
        _prune_lines(),
        _prune_replays(),
        _prune_cache(),
    ]
    return any(deleted)


def _mark_comment_unknown(pull: Pull, *, since: datetime) -> None:
    """Ours may have been written or edited after the backup, so it is looked for first."""
    known, _ = PullComment.objects.get_or_create(pull=pull)
    known.shown_digest = known.settled_digest = ""
    if known.external_id is None:
        known.creating_since = since
    known.save()
    comments.enqueue_comment(pull)


def _prune_deliveries() -> int:
    unread = PendingJob.objects.filter(kind=Job.READ_DELIVERY).values("key")
    old = Delivery.objects.filter(received_at__lt=clock.now() - DELIVERIES_KEPT_FOR)
    old = old.alias(key=Cast("pk", CharField())).exclude(key__in=unread)
    # The health page tells when each connection last sent one, which needs no payload.
    latest = [
        each.deliveries.order_by("received_at").values_list("pk", flat=True).last() or 0
        for each in Connection.objects.only("pk")
    ]
    old.filter(pk__in=latest).exclude(payload=_EMPTY_PAYLOAD).update(payload=_EMPTY_PAYLOAD)
    return _delete_batch(old.exclude(pk__in=latest))


def _prune_lines() -> int:
    is_old = ~Q(revision__pull__state=PullState.OPEN) & Q(
        revision__pull__ended_at__lt=clock.now() - LINES_KEPT_FOR
    )
    # The policy preview tries a draft on the revision that a finding was raised on.
    is_replaced = ~Q(revision__pull__revision=F("revision")) & ~Q(
        revision__in=Finding.objects.values("revision")
    )
    return _delete_batch(RevisionLines.objects.filter(is_old | is_replaced))


def _prune_replays() -> int:
    """A result stays as the record. Its picture goes once no page would lead with it."""
    long_ago = clock.now() - REPLAY_PICTURES_KEPT_FOR
    is_over = Q(finding__pull__ended_at__lt=long_ago) | Q(finding__resolved_at__lt=long_ago)
    is_replaced = Q(role=RunRole.PUSH) & ~Q(sha=F("finding__pull__head_sha"))
    pictured = ReplayRun.objects.exclude(media_type="").filter(is_over | is_replaced)
    batch = list(pictured.values_list("pk", flat=True)[:BATCH])
    cleared = ReplayRun.objects.filter(pk__in=batch).update(picture=b"", media_type="")
    is_unwanted = ~Q(finding__state=FindingState.OPEN) | ~Q(finding__pull__state=PullState.OPEN)
    is_withdrawn = Q(finding__expectation__isnull=True)
    return cleared + _delete_batch(
        ReplayRun.objects.filter(is_withdrawn | (is_unwanted & Q(result="")))
    )


def _delete_batch(rows: QuerySet[Any]) -> int:
    # Filtered again, since a row may have been renewed after it was listed.
    batch = list(rows.values_list("pk", flat=True)[:BATCH])
    return rows.filter(pk__in=batch).delete()[0] if batch else 0


def _prune_cache() -> int:
    """Django leaves expired entries until the table is full, and has no model for it."""
    table = connection.ops.quote_name(str(settings.CACHES["default"]["LOCATION"]))
    now = connection.ops.adapt_datetimefield_value(clock.now())
    with connection.cursor() as cursor:
        cursor.execute(
            f"DELETE FROM {table} WHERE expires < %s AND cache_key IN "
            f"(SELECT cache_key FROM {table} WHERE expires < %s LIMIT %s)",
            [now, now, BATCH],
        )
        return int(cursor.rowcount)
