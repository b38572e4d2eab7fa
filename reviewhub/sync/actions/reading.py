"""Storing webhooks, and enqueuing the reads that webhooks and polls call for."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import Q

from reviewhub.config import clock
from reviewhub.core.actions import enqueue, locks, outbox
from reviewhub.core.actions.outbox import Job
from reviewhub.core.domain.forge_facts import Hint, PullFacts, PullState, RepositoryFacts
from reviewhub.environments.actions import announcements
from reviewhub.escapes.actions import suggestions
from reviewhub.forges.actions.github_apps import enqueue_read
from reviewhub.forges.actions.repositories import follow_rename, follow_visibility
from reviewhub.models import Commit, Connection, Delivery, GitHubApp, Pull, Repository
from reviewhub.sync import queries

_CHANGES_OF_ACCESS = ("installation", "installation_repositories", "repository")


@transaction.atomic
def store_app_delivery(
    *, app: GitHubApp, installation_id: int | None, guid: str, event: str, payload: str
) -> None:
    """A payload only says that something changed. What the App has is read from the API."""
    connection = app.installations.filter(installation_id=installation_id).first()
    if connection is None or event in _CHANGES_OF_ACCESS:
        enqueue_read(app.pk)
    if connection:
        store_delivery(connection=connection, guid=guid, event=event, payload=payload)


@transaction.atomic
def store_delivery(*, connection: Connection, guid: str, event: str, payload: str) -> None:
    """Stores a webhook and enqueues its job. A redelivery is stored once, but read again."""
    [delivery] = Delivery.objects.bulk_create(
        [Delivery(connection=connection, guid=guid[:200], event=event[:100], payload=payload)],
        update_conflicts=True,
        unique_fields=["connection", "guid"],
        update_fields=["event", "payload", "received_at"],
    )
    outbox.enqueue(Job.READ_DELIVERY, delivery.pk, repository_id=None)


@transaction.atomic
def follow_hint(*, connection: Connection, hint: Hint) -> None:
    """Enqueues a read of whatever a webhook says has changed."""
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
            enqueue.tickets(pull)
    elif hint.is_deployed:
        _follow_deployment(repository, hint.sha)
    elif hint.sha:
        commit = repository.commits.filter(sha=hint.sha).first()
        if commit and not _is_our_echo(hint, commit):
            enqueue.commit_read(commit)
    else:
        enqueue.poll(repository)


@transaction.atomic
def record_poll(
    *,
    repository: Repository,
    facts: RepositoryFacts,
    listed: Sequence[PullFacts],
    began_at: datetime,
) -> None:
    """Stores the repository's facts, and enqueues reads of the pulls and commits that need one."""
    repository = locks.repository(repository.pk)
    follow_rename(repository, facts)
    follow_visibility(repository, facts)
    is_first = repository.polled_at is None
    repository.default_branch, repository.polled_at = facts.default_branch, began_at
    repository.save(update_fields=["default_branch", "polled_at"])

    # Pulls that ended before the repository was connected are ignored.
    since = repository.connected_at.replace(microsecond=0)
    ours = [pull for pull in listed if pull.ended_at is None or pull.ended_at >= since]
    if not is_first:
        _note_lost_events(repository, ours)
    for number in queries.changed_numbers(repository, ours):
        enqueue.pull_read(repository.pk, number)
    suggestions.enqueue_push_read(repository)
    commits = queries.commits_to_read(repository, now=clock.now())
    for commit in commits:
        enqueue.commit_read(commit)
    in_turn = repository.pulls.filter(state=PullState.OPEN, revision__commit__in=commits)
    enqueue.deployments(repository, in_turn)
    enqueue.previews(repository, in_turn)
    # Asking again for a ticket that is not there would spend quota on every poll.
    has_ticket = (
        Q(tickets__is_read=True) if repository.connection.quota else Q(tickets__isnull=False)
    )
    for pull in in_turn.filter(has_ticket).distinct():
        enqueue.tickets(pull)


def note_event(*, connection: Connection, external_id: int) -> None:
    """Records that the repository's webhook works."""
    unproven = connection.repositories.exclude(has_working_webhook=True)
    unproven.filter(external_id=external_id).update(has_working_webhook=True)


def _follow_pull(repository: Repository, number: int, head_sha: str) -> None:
    enqueue.pull_read(repository.pk, number)
    if head_sha and not repository.pulls.filter(number=number, head_sha=head_sha).exists():
        key = f"{repository.pk}:{number}:{head_sha}"
        outbox.enqueue(Job.AWAIT_HEAD, key, repository_id=repository.pk, delay_seconds=2)


def _follow_edit(repository: Repository, number: int) -> None:
    if pull := repository.pulls.filter(number=number, state=PullState.OPEN).first():
        announcements.note_edit(pull)


def _follow_deployment(repository: Repository, sha: str) -> None:
    pulls = repository.pulls.filter(Q(head_sha=sha) | Q(merge_sha=sha), state=PullState.OPEN)
    if pulls:
        enqueue.deployments(repository, pulls)
    elif not repository.commits.filter(sha=sha).exists():
        # It may be a test merge made since its pull was read.
        enqueue.poll(repository)


def _is_our_echo(hint: Hint, commit: Commit) -> bool:
    return hint.gate_state is not None and hint.gate_state == commit.status_state


def _note_lost_events(locked: Repository, listed: Sequence[PullFacts]) -> None:
    if locked.has_working_webhook is False:
        return
    keys = {f"{locked.pk}:{number}" for number in queries.unannounced_numbers(locked, listed)}
    if keys and keys - set(locked.jobs.filter(kind=Job.READ_PULL).values_list("key", flat=True)):
        locked.has_working_webhook = False
        locked.save(update_fields=["has_working_webhook"])
