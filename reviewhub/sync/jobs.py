"""Reading a stored webhook, a repository's list of pulls, and one pull."""

import json
from dataclasses import replace
from datetime import timedelta

from django.conf import settings

from reviewhub.config import clock
from reviewhub.core.actions import enqueue
from reviewhub.core.actions.outbox import NotYet
from reviewhub.core.adapters.errors import ForgeError, HeadMoved, NotFound
from reviewhub.core.domain.forge_facts import ForgeKind, PullFacts, PullState, RepositoryRef
from reviewhub.core.queries.repositories import connected
from reviewhub.forges.actions import setup_checks
from reviewhub.forges.adapters import registry
from reviewhub.forges.adapters.base import Forge
from reviewhub.forges.adapters.merge_queues import HasMergeQueue
from reviewhub.forges.adapters.registry import webhooks_for
from reviewhub.forges.adapters.webhooks import says_private
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.gate.actions import statuses
from reviewhub.intent.actions.tickets import watch_trackers
from reviewhub.intent.jobs.tickets import find_tickets
from reviewhub.models import Delivery, PendingJob, Pull, Repository, RevisionLines
from reviewhub.sync import queries
from reviewhub.sync.actions import pulls, reading

# The forge's clock is not ours.
CLOCK_SLACK = timedelta(minutes=10)
HEAD_LAG_SECONDS = 120
# Until then, a diff that keeps changing is treated as a push in progress, not a failure.
DIFF_RETRIES = 3


def read_delivery(job: PendingJob) -> None:
    delivery = Delivery.objects.select_related("connection").filter(pk=int(job.key)).first()
    if delivery is None:
        return
    webhooks = webhooks_for(ForgeKind(delivery.connection.kind))
    payload = json.loads(delivery.payload)
    public = delivery.connection.repositories.filter(is_private=False, removed_at=None)
    for hint in webhooks.hints(delivery.event, payload):
        # Turning private has no event on most forges, and the next poll may be far off.
        if says_private(payload):
            for repository in public.filter(external_id=hint.repository_id):
                enqueue.poll(repository)
        reading.note_event(connection=delivery.connection, external_id=hint.repository_id)
        reading.follow_hint(connection=delivery.connection, hint=hint)


def poll_repository(job: PendingJob, repository: Repository) -> None:
    began_at = clock.now()
    since = min(repository.polled_at or repository.connected_at, began_at) - CLOCK_SLACK
    with forge_of(repository.connection) as forge:
        facts = forge.repository(repository.external_id)
        ref = RepositoryRef(facts.external_id, facts.path)
        # Before the pulls, so that the heads listed are no older than the queue's entries.
        entries = []
        if repository.is_enforced and isinstance(forge, HasMergeQueue):
            entries = forge.queue_entries(ref)
        listed = [*forge.open_pulls(ref), *forge.ended_pulls(ref, since=since)]
    setup_checks.record_token_answer(connection=repository.connection, is_rejected=False)
    reading.record_poll(repository=repository, facts=facts, listed=listed, began_at=began_at)
    heads = {pull.number: pull.head_sha for pull in listed}
    statuses.record_queue(repository=repository, entries=entries, heads=heads)


def enqueue_polls() -> None:
    for repository in connected():
        if queries.is_due(repository, now=clock.now()):
            enqueue.poll(repository)


def enqueue_late_polls() -> None:
    """Enqueues overdue polls: Celery's schedule stops while slow jobs hold every worker."""
    now = clock.now()
    if PendingJob.objects.filter(PendingJob.is_running(now)).exists():
        late = timedelta(seconds=settings.POLL_SECONDS * 1.5)
        for repository in connected().exclude(polled_at__range=(now - late, now)):
            if queries.is_due(repository, now=now):
                enqueue.poll(repository)


def read_pull(job: PendingJob, repository: Repository) -> None:
    """Fetches one pull from the forge, with its diff and tickets if they changed, and stores it."""
    number = int(job.key.split(":")[1])
    stored = repository.pulls.select_related("revision").filter(number=number).first()
    if stored and stored.state == PullState.MERGED:
        return
    began_at = clock.now()
    with forge_of(repository.connection) as forge:
        try:
            facts = forge.pull(repository.ref, number)
        except NotFound:
            if forge.repository(repository.external_id).path != repository.path:
                enqueue.poll(repository)
                raise
            if stored is None or not stored.is_open:
                return
            # It was deleted. Should the forge list it again, it is reopened.
            facts = replace(stored.as_facts(), state=PullState.CLOSED, ended_at=began_at)
        if stored is None and _ended_before_connecting(facts, repository):
            return
        kind = ForgeKind(repository.connection.kind)
        read = pulls.PullReading(
            facts=facts,
            began_at=began_at,
            web_url=registry.pull_url(kind, repository.web_url, number),
            checkout_ref=registry.checkout_ref(kind, number),
        )
        _read_details(forge, job, repository, stored, read)


def await_head(job: PendingJob, repository: Repository) -> None:
    """Retries until the API shows the commit that a webhook announced, then trusts the API."""
    _, number, sha = job.key.split(":")
    waited = clock.age(job.enqueued_at).total_seconds()
    if waited > HEAD_LAG_SECONDS or repository.pulls.filter(number=number, head_sha=sha).exists():
        return
    enqueue.pull_read(repository.pk, int(number))
    raise NotYet(min(max(waited, 2), 20))


def _read_details(
    forge: Forge,
    job: PendingJob,
    repository: Repository,
    stored: Pull | None,
    read: pulls.PullReading,
) -> None:
    facts = read.facts
    if _needs_diff(stored, facts):
        try:
            read = replace(read, diff=forge.diff(repository.ref, facts))
        except ForgeError as error:
            # The new head is recorded unread, so that the old head's sign-offs stop showing.
            # An ended pull is recorded once only, so its diff is worth waiting for.
            is_transient = isinstance(error, HeadMoved) or facts.state is not PullState.OPEN
            if not is_transient or job.failures >= DIFF_RETRIES:
                pulls.record_pull(repository=repository, read=read, job=job)
            raise
    has_all_tickets = True
    if _needs_tickets(stored, facts) or job.failures:
        tickets, has_all_tickets = find_tickets(forge, repository, facts)
        read = replace(read, tickets=tickets)
    pull = pulls.record_pull(repository=repository, read=read, job=job)
    watch_trackers(pull)
    if not has_all_tickets:
        enqueue.tickets(pull)


def _needs_diff(stored: Pull | None, facts: PullFacts) -> bool:
    if stored is None or not stored.current.is_read:
        return True
    revision = stored.current
    if (revision.sha, revision.base_branch) != (facts.head_sha, facts.base_branch):
        return True
    # Merging moves the base, but what merged is the diff that we hold.
    is_outdated = revision.base_sha != facts.base_sha or not revision.diff.has_modes
    lacks_lines = not RevisionLines.objects.filter(revision=revision).exists()
    return facts.state is PullState.OPEN and (is_outdated or lacks_lines)


def _needs_tickets(stored: Pull | None, facts: PullFacts) -> bool:
    if stored is None or (not stored.is_open and facts.state is PullState.OPEN):
        return True
    before = (stored.title, stored.body, stored.base_branch)
    return before != (facts.title, facts.body, facts.base_branch)


def _ended_before_connecting(facts: PullFacts, repository: Repository) -> bool:
    connected_at = repository.connected_at.replace(microsecond=0)
    return facts.ended_at is not None and facts.ended_at < connected_at
