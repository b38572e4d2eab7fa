"""Keeping the list of shipped findings, asking for an issue, and recording the result."""

from collections.abc import Iterable

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks, outbox
from reviewhub.core.actions.errors import NotAllowed, Refused
from reviewhub.core.domain.forge_facts import PullState, RepositoryFacts
from reviewhub.core.queries import access
from reviewhub.forges.actions.repositories import follow_rename, follow_visibility
from reviewhub.models import Finding, FollowUp, PendingJob, Pull, User
from reviewhub.reviews.domain.findings import FindingState
from reviewhub.reviews.domain.follow_ups import UNFILED, FollowUpState, ships
from reviewhub.reviews.queries import follow_ups


def update_list(pull: Pull, findings: Iterable[Finding]) -> None:
    """After the pull or its findings changed state. The caller holds the lock."""
    for finding in findings:
        own = FollowUp.objects.filter(finding=finding)
        if not ships(FindingState(finding.state), PullState(pull.state)):
            own.filter(state__in=UNFILED).update(state=FollowUpState.LAPSED)
        elif _row(finding, pull).state == FollowUpState.LAPSED:
            own.update(state=FollowUpState.WAITING)


@transaction.atomic
def file_issue(*, finding: Finding, actor: User, digest: str) -> None:
    """`digest` is that of the text and the audience which the actor was shown."""
    finding = _locked(finding, actor)
    offer, follow_up = follow_ups.offer(finding), _row(finding, finding.pull)
    if follow_up.state in (FollowUpState.PENDING, FollowUpState.FILED):
        return
    if offer.obstacle:
        raise Refused(offer.obstacle)
    if digest != offer.digest:
        raise Refused("The issue, or who will read it, has changed. Read it again.")
    follow_up.title, follow_up.body = offer.text.title, offer.text.body
    follow_up.shown_as_private = offer.is_private
    follow_up.requested_by, follow_up.requested_at = actor, clock.now()
    follow_up.state, follow_up.failure = FollowUpState.PENDING, ""
    follow_up.save()
    outbox.enqueue(outbox.Job.FILE_ISSUE, finding.pk, repository_id=None)


@transaction.atomic
def decline(*, finding: Finding, actor: User) -> None:
    """Takes it off the list. It stays a finding, and can still become an issue."""
    finding = _locked(finding, actor)
    unfiled = FollowUp.objects.filter(finding=finding, state__in=UNFILED)
    if unfiled.update(state=FollowUpState.DECLINED):
        summary = f"chose to file no issue for: {finding.title}"
        audit.record("finding.issue_declined", summary, actor=actor, pull=finding.pull)


def _locked(finding: Finding, actor: User) -> Finding:
    if not access.may_follow_up(actor, finding):
        raise NotAllowed("Only its finder or a lead can follow a finding up.")
    return locks.pull(finding.pull).findings.get(pk=finding.pk)


@transaction.atomic
def record_repository(*, follow_up: FollowUp, facts: RepositoryFacts) -> None:
    repository = locks.repository(follow_up.repository_id)
    follow_rename(repository, facts)
    follow_visibility(repository, facts)
    follow_up.finding.pull.repository = repository


@transaction.atomic
def begin_write(*, follow_up: FollowUp, job: PendingJob) -> None:
    """Recorded before sending, since the reply may be lost."""
    pull = locks.pull(follow_up.finding.pull)
    outbox.require_lease(job)
    if obstacle := follow_ups.obstacle(pull.findings.get(pk=follow_up.finding_id)):
        raise Refused(obstacle)
    if follow_up.shown_as_private and not pull.repository.is_private:
        raise Refused(f"{pull.repository.path} has become public, so everyone would read it.")
    follow_up.sending_since = clock.now()
    follow_up.save(update_fields=["sending_since"])


def record_not_written(*, follow_up: FollowUp) -> None:
    follow_up.sending_since = None
    follow_up.save(update_fields=["sending_since"])


@transaction.atomic
def record_filed(*, follow_up: FollowUp, number: int) -> None:
    """Also by a worker that lost its lease: the issue exists, whatever was recorded since."""
    pull = locks.pull(follow_up.finding.pull)
    unfiled = FollowUp.objects.filter(pk=follow_up.pk, number=None)
    if unfiled.update(state=FollowUpState.FILED, number=number, sending_since=None):
        summary = f"filed issue #{number} for: {follow_up.finding.title}"
        audit.record("finding.issue_filed", summary, actor=follow_up.requested_by, pull=pull)
        refused = FollowUp.objects.filter(repository=pull.repository, lacks_permission=True)
        refused.update(lacks_permission=False)


@transaction.atomic
def record_failure(
    *, follow_up: FollowUp, job: PendingJob, cause: str, lacks_permission: bool = False
) -> None:
    pull = locks.pull(follow_up.finding.pull)
    outbox.require_lease(job)
    if follow_up.sending_since:
        cause += " It may have arrived all the same. Filing it again looks for it first."
    pending = FollowUp.objects.filter(pk=follow_up.pk, state=FollowUpState.PENDING)
    if pending.update(state=FollowUpState.FAILED, failure=cause, lacks_permission=lacks_permission):
        summary = f"could not file an issue for: {follow_up.finding.title}"
        audit.record("finding.issue_failed", summary, actor=follow_up.requested_by, pull=pull)
        update_list(pull, pull.findings.filter(pk=follow_up.finding_id))


def _row(finding: Finding, pull: Pull) -> FollowUp:
    new = {
        "repository_id": pull.repository_id,
        "finder_id": finding.finder_id,
        "state": FollowUpState.WAITING,
    }
    return FollowUp.objects.get_or_create(finding=finding, defaults=new)[0]
