"""Recording what the forge says of a pull."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from reviewhub.core.actions import audit, enqueue, locks, work
from reviewhub.core.domain.diffs import Diff
from reviewhub.core.domain.forge_facts import PullFacts, PullState
from reviewhub.escapes.actions import escape_suggestions
from reviewhub.evidence.actions import evidence
from reviewhub.gate.actions import gate
from reviewhub.intent.actions.tickets import FoundTicket, replace_tickets
from reviewhub.models import Pull, Repository, Work
from reviewhub.models.pulls import FORGE_FIELDS
from reviewhub.sync.actions import endings, revisions


@dataclass(frozen=True, slots=True)
class PullReading:
    facts: PullFacts
    began_at: datetime
    web_url: str
    checkout_ref: str
    # Each is None if it was not read this time.
    diff: Diff | None = None
    tickets: Sequence[FoundTicket] | None = None


@transaction.atomic
def record_pull(*, repository: Repository, read: PullReading, job: Work | None = None) -> Pull:
    repository = locks.repository(repository.pk)
    work.require_lease(job)
    pull = repository.pulls.filter(number=read.facts.number).first()
    if pull and pull.state == PullState.MERGED:
        return pull
    was_open = pull is None or pull.is_open
    left = pull.current.commit if pull and pull.is_open else None
    old_merge_sha = pull.merge_sha if pull else ""
    old_revision_id = pull.revision_id if pull else None
    pull = _copy_facts(pull or Pull(repository=repository, number=read.facts.number), read)
    revisions.move_to(pull, read.facts, read.diff)
    if read.tickets is not None:
        replace_tickets(pull, read.tickets)
    # A moved base comes with a diff.
    has_moved = read.diff is not None or pull.revision_id != old_revision_id
    if has_moved or (pull.is_open and (not was_open or pull.merge_sha != old_merge_sha)):
        evidence.weigh_revision(pull)

    if pull.is_open and not was_open:
        audit.record("pull.reopened", "Reopened", pull=pull)
    if pull.state == PullState.MERGED or (was_open and not pull.is_open):
        endings.end(pull)
    gate.refresh(pull, rescore=True)
    if pull.state == PullState.MERGED:
        escape_suggestions.suggest_after_merge(pull)

    joined = pull.current.commit if pull.is_open else None
    if joined != left:
        for commit in filter(None, (left, joined)):
            enqueue.status(commit, repository)
        enqueue.commit_read(pull.current.commit)
    if pull.is_open and (joined != left or pull.merge_sha != old_merge_sha):
        enqueue.deployments(repository, [pull])
    if pull.is_open:
        enqueue.previews(repository, [pull])
    return pull


def _copy_facts(pull: Pull, read: PullReading) -> Pull:
    for name in FORGE_FIELDS:
        setattr(pull, name, getattr(read.facts, name))
    pull.labels = list(read.facts.labels)
    pull.web_url, pull.checkout_ref, pull.read_at = read.web_url, read.checkout_ref, read.began_at
    if pull.pk is None:
        pull.save()
        audit.record("pull.seen", f"First read, at {pull.head_sha[:8]}", pull=pull)
        announced_early = pull.repository.environments.filter(number=pull.number, sha="")
        announced_early.update(assumed_sha=pull.head_sha)
    return pull
