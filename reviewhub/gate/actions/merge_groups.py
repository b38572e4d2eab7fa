"""Giving a merge queue's commits the verdict of their members."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from reviewhub.core.actions import enqueue, locks
from reviewhub.gate.domain.merge_groups import QueueEntry, members
from reviewhub.models import Commit, Pull, Repository
from reviewhub.models.merge_groups import MergeGroupMember


@transaction.atomic
def record_queue(
    *, repository: Repository, entries: Sequence[QueueEntry], heads: Mapping[int, str]
) -> None:
    """`heads` are the open pulls' heads, read after the entries: a push leaves the queue."""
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


def owe_statuses(pulls: Sequence[Pull]) -> None:
    """The pulls are of one repository."""
    if not pulls:
        return
    repository, numbers = pulls[0].repository, [pull.number for pull in pulls]
    holding = MergeGroupMember.objects.filter(number__in=numbers).values("commit")
    for commit in repository.commits.filter(pk__in=holding):
        enqueue.status(commit, repository)
