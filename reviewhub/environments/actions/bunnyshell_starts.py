"""Making sure that a start is sent to Bunnyshell at most once."""

from django.db.models import QuerySet

from reviewhub.config import clock
from reviewhub.models.bunnyshell import BunnyshellEnvironment


def claim(*, link: BunnyshellEnvironment) -> bool:
    return bool(_same_start(link).filter(start_sent_at=None).update(start_sent_at=clock.now()))


def release(*, link: BunnyshellEnvironment) -> None:
    """For a request that is known not to have landed."""
    _same_start(link).update(start_sent_at=None)


def record_event(*, link: BunnyshellEnvironment, event_id: str) -> None:
    _same_start(link).update(start_event_id=event_id)


def _same_start(link: BunnyshellEnvironment) -> QuerySet[BunnyshellEnvironment]:
    return BunnyshellEnvironment.objects.filter(pk=link.pk, start_asked_at=link.start_asked_at)
