"""What we know of our status on the forge."""

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import enqueue, work
from reviewhub.core.domain.forge_facts import GateStatus
from reviewhub.models import Commit, Work


def doubt(*, commit: Commit) -> None:
    """The next post reads the status back first."""
    Commit.objects.filter(pk=commit.pk).update(status_is_known=False, status_changed_at=clock.now())


@transaction.atomic
def begin_post(*, commit: Commit, job: Work) -> bool:
    """False if the job lost its lease: its post could land on top of a newer one."""
    if not work.renew(job):
        return False
    doubt(commit=commit)
    return True


def record_obstacle(*, commit: Commit, obstacle: str) -> None:
    Commit.objects.filter(pk=commit.pk).update(status_obstacle=obstacle)


@transaction.atomic
def record_shown(*, commit: Commit, status: GateStatus | None, job: Work) -> bool:
    """False if the job lost its lease: another may have posted since, so nothing is known."""
    if not work.is_held(job):
        doubt(commit=commit)
        enqueue.status(commit, commit.repository)
        return False
    Commit.objects.filter(pk=commit.pk).update(
        status_state=status.state if status else "",
        status_description=status.description if status else "",
        status_url=status.url if status else "",
        status_is_known=True,
        status_changed_at=clock.now(),
    )
    return True
