"""Keeping the queue's tallies equal to the open pulls. The caller holds the lock."""

from django.db.models import Count

from reviewhub.domain.forge_facts import PullState
from reviewhub.models import Pull, QueueTally
from reviewhub.models.queue_tallies import TALLIED

# A change to any other column of a pull leaves the tallies true.
COLUMNS = ("state", *TALLIED)


def is_moving(pull: Pull) -> bool:
    """Whether saving the pull will change the tallies."""
    stored: tuple[object, ...] = Pull.objects.values_list(*COLUMNS).get(pk=pull.pk)
    return stored != tuple(getattr(pull, name) for name in COLUMNS)


def recount(repository_id: int) -> None:
    """From nothing, and not by adding one, so that no mistake outlasts the next change."""
    still_open = Pull.objects.filter(repository=repository_id, state=PullState.OPEN)
    alike = still_open.values(*TALLIED).annotate(pulls=Count("*"))
    QueueTally.objects.filter(repository=repository_id).delete()
    QueueTally.objects.bulk_create(
        QueueTally(repository_id=repository_id, **each) for each in alike
    )
