"""Tracking what the forge shows as our commit status, including on merge queue commits."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import enqueue, locks, outbox
from reviewhub.core.domain.forge_facts import GateStatus
from reviewhub.gate.domain.gate import QueueEntry, members
from reviewhub.models import Commit, MergeGroupMember, PendingJob, Pull, Repository


def mark_status_unknown(*, commit: Commit) -> None:
    """The next post reads the status back first."""
    Commit.objects.filter(pk=commit.pk).update(status_is_known=False, status_changed_at=clock.now())


@transaction.atomic
def begin_post(*, commit: Commit, job: PendingJob) -> bool:
    """Marks the status unknown before a post.

    False if the job lost its lease: its post could land on top of a newer one.
    """
    if not outbox.renew(job):
        return False
    mark_status_unknown(commit=commit)
    return True


def record_obstacle(*, commit: Commit, obstacle: str) -> None:
    Commit.objects.filter(pk=commit.pk).update(status_obstacle=obstacle)


@transaction.atomic
def record_shown(*, commit: Commit, status: GateStatus | None, job: PendingJob) -> bool:
    """Stores the status that the forge shows.

    False if the job lost its lease: another may have posted since, so nothing is known.
    """
    if not outbox.is_held(job):
        mark_status_unknown(commit=commit)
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


@transaction.atomic
def record_queue(
    *, repository: Repository, entries: Sequence[QueueEntry], heads: Mapping[int, str]
) -> None:
    """Stores which pulls each merge queue commit holds, and enqueues those commits' statuses.

    `heads` are the open pulls' heads, read after the entries: a push leaves the queue.
    """
    held = MergeGroupMember.objects.filter(commit__repository=repository)
    wanted = {
        (sha, number, heads.get(number, ""))
        for sha, numbers in members(entries).items()
        for number in numbers
    }
    if wanted == set(held.values_list("commit__sha", "number", "head_sha")):
        return
    repository = locks.repository(repository.pk)
    held.delete()
    for sha, number, head_sha in sorted(wanted):
        commit, _ = Commit.objects.get_or_create(repository=repository, sha=sha)
        commit.members.create(number=number, head_sha=head_sha)
        enqueue.status(commit, repository)


def enqueue_merge_groups(pulls: Sequence[Pull]) -> None:
    """Enqueues a status for each merge queue commit that holds one of a repository's `pulls`."""
    if not pulls:
        return
    repository, numbers = pulls[0].repository, [pull.number for pull in pulls]
    holding = MergeGroupMember.objects.filter(number__in=numbers).values("commit")
    for commit in repository.commits.filter(pk__in=holding):
        enqueue.status(commit, repository)
