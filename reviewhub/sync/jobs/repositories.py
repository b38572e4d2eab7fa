"""Work on a whole repository."""

import time
from datetime import timedelta

from django.conf import settings
from django.db import connection

from reviewhub.config import clock
from reviewhub.core.actions import enqueue
from reviewhub.core.domain.forge_facts import PullState, RepositoryRef
from reviewhub.core.queries.repositories import connected
from reviewhub.forges.actions import setup_checks
from reviewhub.forges.adapters.merge_queues import HasMergeQueue
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.gate.actions import gate, merge_groups
from reviewhub.models import Repository, Work
from reviewhub.sync.actions import reading
from reviewhub.sync.queries import polling

# The forge's clock is not ours.
CLOCK_SLACK = timedelta(minutes=10)

TURN_SECONDS = 0.5
FEWEST_PULLS_A_TURN, MOST_PULLS_A_TURN = 20, 250
# SQLite keeps no queue for its lock. A waiting writer tries again this often, and would never
# get in between two turns.
SQLITE_POLL_SECONDS = 0.1


def poll_repository(job: Work, repository: Repository) -> None:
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
    merge_groups.record_queue(repository=repository, entries=entries, heads=heads)


def judge_repository(job: Work, repository: Repository) -> None:
    """In turns, each sized by the pace of the last, so that no writer waits long for the lock."""
    still_open = repository.pulls.filter(state=PullState.OPEN).order_by("pk")
    left, size = list(still_open.values_list("pk", flat=True)), FEWEST_PULLS_A_TURN
    while left:
        turn, left, began = left[:size], left[size:], time.monotonic()
        gate.judge_each_again(repository_id=repository.pk, pull_ids=turn)
        took = max(time.monotonic() - began, 0.001)
        size = min(max(int(size * TURN_SECONDS / took), FEWEST_PULLS_A_TURN), MOST_PULLS_A_TURN)
        if left and connection.vendor == "sqlite":
            time.sleep(min(took, SQLITE_POLL_SECONDS))


def owe_polls() -> None:
    for repository in connected():
        if polling.is_due(repository, now=clock.now()):
            enqueue.poll(repository)


def owe_late_polls() -> None:
    """Celery's schedule needs a free worker, so it stops while slow jobs hold them all."""
    now = clock.now()
    if Work.objects.filter(Work.is_running(now)).exists():
        late = timedelta(seconds=settings.POLL_SECONDS * 1.5)
        for repository in connected().exclude(polled_at__range=(now - late, now)):
            if polling.is_due(repository, now=now):
                enqueue.poll(repository)
