"""Asking for something to be read from the forge again."""

from collections.abc import Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import Q

from reviewhub.actions import previews, work
from reviewhub.actions.work import Job
from reviewhub.config import clock
from reviewhub.domain.forge_facts import ForgeKind, Hint, PullState
from reviewhub.models import Commit, Connection, Delivery, Pull, Repository
from reviewhub.queries import polling


def owe_poll(repository: Repository) -> None:
    work.owe(Job.POLL_REPOSITORY, repository.pk, repository_id=repository.pk)


def owe_pull(repository_id: int, number: int) -> None:
    work.owe(Job.READ_PULL, f"{repository_id}:{number}", repository_id=repository_id)


def owe_tickets(pull: Pull) -> None:
    work.owe(Job.READ_TICKETS, pull.pk, repository_id=pull.repository_id)


def owe_commit(commit: Commit) -> None:
    work.owe(Job.READ_COMMIT, commit.pk, repository_id=commit.repository_id)


def owe_deployments(repository: Repository, pulls: Iterable[Pull]) -> None:
    if ForgeKind(repository.connection.kind).has_deployments:
        for pull in pulls:
            work.owe(Job.READ_DEPLOYMENTS, pull.pk, repository_id=repository.pk)


@transaction.atomic
def owe_everything(*, repository: Repository) -> None:
    """Unlike a poll, leaves nothing to the rotation and does not wait out a back-off."""
    work.retry_now(repository.work.all())
    owe_poll(repository)
    for pull in repository.pulls.filter(state=PullState.OPEN, tickets__isnull=False).distinct():
        owe_tickets(pull)
    for commit in polling.watched_commits(repository, now=clock.now()):
        owe_commit(commit)
    open_pulls = repository.pulls.filter(state=PullState.OPEN)
    owe_deployments(repository, open_pulls)
    previews.owe_previews(repository, open_pulls)


def note_view(*, pull: Pull) -> None:
    """Pulls that someone is looking at are polled first."""
    now = clock.now()
    if not pull.is_open or (pull.viewed_at and now - pull.viewed_at <= timedelta(minutes=1)):
        return
    Pull.objects.filter(pk=pull.pk).update(viewed_at=now)


@transaction.atomic
def store_delivery(*, connection: Connection, guid: str, event: str, payload: str) -> None:
    """A redelivery is stored once but read again, since that is what its sender wants."""
    [delivery] = Delivery.objects.bulk_create(
        [Delivery(connection=connection, guid=guid[:200], event=event[:100], payload=payload)],
        update_conflicts=True,
        unique_fields=["connection", "guid"],
        update_fields=["event", "payload", "received_at"],
    )
    work.owe(Job.READ_DELIVERY, delivery.pk, repository_id=None)


@transaction.atomic
def follow_hint(*, connection: Connection, hint: Hint) -> None:
    connected = connection.repositories.filter(removed_at=None)
    repository = connected.filter(external_id=hint.repository_id).first()
    if repository is None:
        return
    if hint.number is not None and hint.is_deployed and not hint.sha:
        _follow_edit(repository, hint.number)
    elif hint.number is not None:
        _follow_pull(repository, hint.number, hint.sha)
    elif hint.ticket_number is not None:
        closes_it = Q(tickets__repository=repository, tickets__number=hint.ticket_number)
        for pull in Pull.objects.filter(closes_it, state=PullState.OPEN):
            owe_tickets(pull)
    elif hint.is_deployed:
        _follow_deployment(repository, hint.sha)
    elif hint.sha:
        commit = repository.commits.filter(sha=hint.sha).first()
        if commit and not _is_our_echo(hint, commit):
            owe_commit(commit)
    else:
        owe_poll(repository)


def _follow_pull(repository: Repository, number: int, head_sha: str) -> None:
    owe_pull(repository.pk, number)
    if head_sha and not repository.pulls.filter(number=number, head_sha=head_sha).exists():
        key = f"{repository.pk}:{number}:{head_sha}"
        work.owe(Job.AWAIT_HEAD, key, repository_id=repository.pk, delay_seconds=2)


def _follow_edit(repository: Repository, number: int) -> None:
    if pull := repository.pulls.filter(number=number, state=PullState.OPEN).first():
        previews.note_edit(pull)


def _follow_deployment(repository: Repository, sha: str) -> None:
    pulls = repository.pulls.filter(Q(head_sha=sha) | Q(merge_sha=sha), state=PullState.OPEN)
    if pulls:
        owe_deployments(repository, pulls)
    elif not repository.commits.filter(sha=sha).exists():
        # It may be a test merge made since its pull was read.
        owe_poll(repository)


def _is_our_echo(hint: Hint, commit: Commit) -> bool:
    return hint.gate_state is not None and hint.gate_state == commit.status_state
