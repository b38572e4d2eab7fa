"""Helpers that enqueue jobs by name, so that a feature need not import the one that runs them."""

from collections.abc import Iterable
from enum import StrEnum

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import outbox
from reviewhub.core.actions.outbox import Job
from reviewhub.core.domain.forge_facts import ForgeKind, PullState
from reviewhub.core.queries import repositories
from reviewhub.models import BunnyshellAccount, Commit, Pull, Repository


def bunnyshell_reads_if_set_up(pulls: Iterable[Pull]) -> None:
    if BunnyshellAccount.objects.exists():
        bunnyshell_reads(pulls)


def bunnyshell_reads(pulls: Iterable[Pull]) -> None:
    for pull in pulls:
        # A fork's branch can take the name of one of ours.
        if not pull.is_fork:
            outbox.enqueue(outbox.Job.READ_BUNNYSHELL, pull.pk, repository_id=pull.repository_id)


def reevaluation(repository: Repository) -> None:
    """Has every open pull there scored and decided again, in the background."""
    outbox.enqueue(outbox.Job.REEVALUATE_REPOSITORY, repository.pk, repository_id=repository.pk)


def naming() -> None:
    """Has the named reviewers of all open pulls looked at again."""
    with_open_pulls = Pull.objects.filter(state=PullState.OPEN).values("repository")
    for pk in repositories.connected().filter(pk__in=with_open_pulls).values_list("pk", flat=True):
        outbox.enqueue(Job.NAME_REVIEWERS, pk, repository_id=pk)


class PreviewCause(StrEnum):
    PULL = "pull"
    EDIT = "edit"
    # The comments need not be read again.
    RUNS = "runs"


def previews(repository: Repository, pulls: Iterable[Pull]) -> None:
    pulls = list(pulls)
    for pull in pulls:
        preview_read(pull, PreviewCause.PULL)
    bunnyshell_reads_if_set_up(pulls)


def preview_read(pull: Pull, cause: PreviewCause, *, delay_seconds: float = 0) -> None:
    outbox.enqueue(
        outbox.Job.READ_PREVIEWS,
        f"{pull.pk}:{cause}",
        repository_id=pull.repository_id,
        delay_seconds=delay_seconds,
    )


def poll(repository: Repository) -> None:
    outbox.enqueue(Job.POLL_REPOSITORY, repository.pk, repository_id=repository.pk)


def pull_read(repository_id: int, number: int) -> None:
    outbox.enqueue(Job.READ_PULL, f"{repository_id}:{number}", repository_id=repository_id)


def tickets(pull: Pull) -> None:
    outbox.enqueue(Job.READ_TICKETS, pull.pk, repository_id=pull.repository_id)


def commit_read(commit: Commit) -> None:
    outbox.enqueue(Job.READ_COMMIT, commit.pk, repository_id=commit.repository_id)


def deployments(repository: Repository, pulls: Iterable[Pull]) -> None:
    if ForgeKind(repository.connection.kind).has_deployments:
        for pull in pulls:
            outbox.enqueue(Job.READ_DEPLOYMENTS, pull.pk, repository_id=repository.pk)


@transaction.atomic
def everything(*, repository: Repository) -> None:
    """Enqueues a full resync. Unlike a poll, it reads everything now and ignores back-offs."""
    outbox.retry_now(repository.jobs.all())
    poll(repository)
    for pull in repository.pulls.filter(state=PullState.OPEN, tickets__isnull=False).distinct():
        tickets(pull)
    for commit in repositories.watched_commits(repository, now=clock.now()):
        commit_read(commit)
    open_pulls = repository.pulls.filter(state=PullState.OPEN)
    deployments(repository, open_pulls)
    previews(repository, open_pulls)


def status(commit: Commit, repository: Repository) -> None:
    if repository.is_enforced:
        outbox.enqueue(outbox.Job.POST_STATUS, commit.pk, repository_id=repository.pk)
