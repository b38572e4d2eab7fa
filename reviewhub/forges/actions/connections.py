"""Storing a connection's rate limits, cached replies and installation token."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import Quota
from reviewhub.forges.domain import InstallationToken
from reviewhub.models import Connection, StoredReply

LONGEST_HOLD_SECONDS = 3600
# Per connection.
MAX_REPLIES = 10_000
LARGEST_REPLY_BYTES = 512 * 1024
KEPT_FOR = timedelta(days=3)


def hold_calls(*, connection_id: int, seconds: float, may_grow: bool = False) -> None:
    """With `may_grow`, a limit met again soon after the last wait doubles that wait."""
    now = clock.now()
    connection = Connection.objects.get(pk=connection_id)
    last_end, last_seconds = connection.limited_until, connection.limited_seconds
    if may_grow and last_end and 0 <= (now - last_end).total_seconds() < last_seconds:
        seconds = min(max(seconds, 2 * last_seconds), LONGEST_HOLD_SECONDS)
    until = now + timedelta(seconds=seconds)
    ends_sooner = Q(limited_until=None) | Q(limited_until__lt=until)
    Connection.objects.filter(ends_sooner, pk=connection_id).update(
        limited_until=until, limited_seconds=seconds
    )


def record_quota(*, connection_id: int, quota: Quota) -> None:
    Connection.objects.filter(pk=connection_id).update(
        quota_limit=quota.limit, quota_remaining=quota.remaining, quota_resets_at=quota.resets_at
    )


def keep_token(*, connection: Connection, token: InstallationToken) -> None:
    """Two processes may mint at once. Both tokens work, so either may be the one kept."""
    connection.installation_token = token.text
    connection.installation_token_expires_at = token.expires_at
    connection.save(update_fields=["encrypted_installation_token", "installation_token_expires_at"])


@transaction.atomic
def keep_reply(*, reply: StoredReply) -> None:
    if len(reply.compressed_body) > LARGEST_REPLY_BYTES:
        return
    StoredReply.objects.bulk_create(
        [reply],
        update_conflicts=True,
        unique_fields=["connection", "key"],
        update_fields=["etag", "next_link", "compressed_body", "used_at"],
    )


def note_use(*, reply: StoredReply) -> None:
    """Updates the timestamp only occasionally, so that an idle poll writes almost nothing."""
    if clock.now() - reply.used_at > timedelta(hours=1):
        StoredReply.objects.filter(pk=reply.pk).update(used_at=clock.now())


def forget_old_replies(*, connection_id: int) -> None:
    replies = StoredReply.objects.filter(connection_id=connection_id)
    replies.filter(used_at__lt=clock.now() - KEPT_FOR).delete()
    replies.filter(pk__in=replies.order_by("-used_at", "-pk").values("pk")[MAX_REPLIES:]).delete()
