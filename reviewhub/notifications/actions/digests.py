"""Owing the weekly digest."""

from django.db import transaction

from reviewhub.core.actions import locks
from reviewhub.notifications.actions import notifications
from reviewhub.notifications.domain.notices import Topic
from reviewhub.notifications.queries import digests
from reviewhub.reports.actions import recounting


def owe_digests() -> None:
    """Any process may call it at any time. Nearly always it only reads."""
    if digests.week_due() and not recounting.is_under_way():
        _owe_once()


@transaction.atomic
def _owe_once() -> None:
    site = locks.site()
    # Asked again, since another process may have owed it while this one waited for the lock.
    if (week := digests.week_due()) is None:
        return
    site.last_digest_week = week
    site.save(update_fields=["last_digest_week"])
    for user in digests.readers():
        if digests.has_news(user, week):
            notifications.owe_to_person(user, Topic.DIGEST, week=week)
    for channel in digests.channels():
        if digests.has_news(channel, week):
            notifications.owe_to_channel(channel, Topic.DIGEST, week=week)
