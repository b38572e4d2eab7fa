"""Keeping a forge's replies, within bounds."""

from datetime import timedelta

from django.db import transaction

from reviewhub.config import clock
from reviewhub.models import StoredReply

# Per connection.
MOST_REPLIES = 10_000
LARGEST_REPLY_BYTES = 512 * 1024
KEPT_FOR = timedelta(days=3)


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
    """Seldom, so that a quiet poll writes next to nothing."""
    if clock.now() - reply.used_at > timedelta(hours=1):
        StoredReply.objects.filter(pk=reply.pk).update(used_at=clock.now())


def forget_old_replies(*, connection_id: int) -> None:
    replies = StoredReply.objects.filter(connection_id=connection_id)
    replies.filter(used_at__lt=clock.now() - KEPT_FOR).delete()
    replies.filter(pk__in=replies.order_by("-used_at", "-pk").values("pk")[MOST_REPLIES:]).delete()
