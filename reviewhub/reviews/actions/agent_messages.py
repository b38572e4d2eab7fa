"""Sending a reviewer's message to the agent, and recording the result."""

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, hooks, locks, outbox
from reviewhub.core.actions.errors import Refused
from reviewhub.models import AgentMessage, PendingJob, Pull, User
from reviewhub.reviews.domain.agent_message import MessageState
from reviewhub.reviews.queries import agent_messages, checks


@transaction.atomic
def send(*, pull: Pull, reviewer: User, revision_id: int, digest: str) -> None:
    """`digest` is that of the text which the reviewer was shown."""
    pull = locks.open_pull(pull, revision_id=revision_id)
    offer = agent_messages.offer(reviewer, pull, checks.last_submitted(reviewer, pull))
    if offer is None:
        raise Refused("There is nothing to send. Report a blocker, and request changes.")
    if not offer.is_unsent:
        return
    if offer.grant is None:
        raise Refused("ReviewHub may not post as you here. Copy the message instead.")
    if digest != offer.digest:
        raise Refused("The message has changed. Read it again before you send it.")
    AgentMessage.objects.update_or_create(
        human_check=offer.check,
        defaults={
            "text": offer.text,
            "quotes_findings": pull.repository.posts_findings,
            "state": MessageState.PENDING,
            "requested_at": clock.now(),
            "failure": "",
        },
    )
    # One job for each reviewer, since a refresh token works only once.
    outbox.enqueue(outbox.Job.SEND_AGENT_MESSAGES, reviewer.pk, repository_id=None)


@transaction.atomic
def begin_write(*, message: AgentMessage, job: PendingJob) -> None:
    """Recorded before sending, since the reply may be lost."""
    locks.pull(message.human_check.pull)
    outbox.require_lease(job)
    message.sending_since = clock.now()
    message.save(update_fields=["sending_since"])


def record_not_written(*, message: AgentMessage) -> None:
    message.sending_since = None
    message.save(update_fields=["sending_since"])


def record_sent(*, message: AgentMessage) -> None:
    summary = "sent the findings to the agent, in their own name"
    _settle(message, "message.sent", summary, state=MessageState.SENT, sending_since=None)


@transaction.atomic
def record_failure(*, message: AgentMessage, cause: str) -> None:
    if message.sending_since:
        cause += " It may have arrived all the same, so look before you post a copy."
    summary = "could not send the findings to the agent"
    _settle(message, "message.failed", summary, state=MessageState.FAILED, failure=cause)
    hooks.message_failed(locks.pull(message.human_check.pull))


@transaction.atomic
def _settle(message: AgentMessage, event: str, summary: str, **changes: object) -> None:
    check = message.human_check
    pull = locks.pull(check.pull)
    if AgentMessage.objects.filter(pk=message.pk, state=MessageState.PENDING).update(**changes):
        audit.record(event, summary, actor=check.reviewer, pull=pull)
