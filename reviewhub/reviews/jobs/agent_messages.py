"""The job that posts a reviewer's messages in their name, each of them once."""

from contextlib import closing
from datetime import timedelta

from reviewhub.accounts.actions import posting as grants
from reviewhub.accounts.jobs import fresh_token
from reviewhub.accounts.queries import posting
from reviewhub.config import clock
from reviewhub.core.actions.errors import Refused
from reviewhub.core.actions.outbox import NotYet
from reviewhub.core.adapters.errors import (
    ForgeError,
    ForgeRefused,
    ForgeUnavailable,
    NotFound,
    RateLimited,
    TokenRejected,
)
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.forges.adapters.base import Access, Forge
from reviewhub.forges.adapters.registry import open_forge
from reviewhub.gate.jobs.comments import TIME_TO_LAND
from reviewhub.models import AgentMessage, PendingJob, PostingGrant
from reviewhub.models.fields import UnreadableSecret
from reviewhub.reviews.actions import agent_messages
from reviewhub.reviews.domain.agent_message import has_marker_of
from reviewhub.reviews.queries.agent_messages import pending_from

RETRY_SECONDS = 10.0
# After this, the reviewer is better served by the copy.
GIVE_UP_AFTER = timedelta(minutes=5)


def send_messages(job: PendingJob) -> None:
    waits = [_attempt(job, message) for message in pending_from(int(job.key))]
    if any(waits):
        raise NotYet(min(filter(None, waits)))


def _attempt(job: PendingJob, message: AgentMessage) -> float | None:
    """The seconds until the next attempt, if one is needed."""
    try:
        _deliver(job, message)
    except NotYet as later:
        return later.seconds
    except (ForgeUnavailable, RateLimited) as error:
        wait = error.wait_seconds if isinstance(error, RateLimited) else 0
        if clock.age(message.requested_at) + timedelta(seconds=wait) < GIVE_UP_AFTER:
            return max(wait, RETRY_SECONDS)
        agent_messages.record_failure(message=message, cause=str(error))
    except (ForgeError, Refused) as error:
        agent_messages.record_failure(message=message, cause=str(error))
    else:
        agent_messages.record_sent(message=message)
    return None


def _deliver(job: PendingJob, message: AgentMessage) -> None:
    check = message.human_check
    connection = check.pull.repository.connection
    grant = _grant_for(message)
    try:
        access = Access(connection.web_url, fresh_token(grant), is_oauth=True)
        with closing(open_forge(ForgeKind(connection.kind), access)) as forge:
            if not _has_landed(forge, message):
                _write(forge, job, message)
    except (TokenRejected, UnreadableSecret):
        grants.end_grant(grant=grant, actor=None)
        raise Refused(f"Your permission on {connection.host} has ended. Allow it again.") from None


def _has_landed(forge: Forge, message: AgentMessage) -> bool:
    """Also asked before the first attempt: they may have posted a copy, or we a lost one."""
    pull = message.human_check.pull
    listed = forge.comments(pull.repository.ref, pull.number)
    authors = {each.author_login for each in listed if has_marker_of(each.body, message.text)}
    return bool(authors) and forge.own_login(pull.repository.ref, pull.head_sha) in authors


def _write(forge: Forge, job: PendingJob, message: AgentMessage) -> None:
    if message.sending_since and clock.age(message.sending_since) < TIME_TO_LAND:
        raise NotYet(RETRY_SECONDS)
    # The reads took time, in which the permission or the audience may have changed.
    message.human_check.refresh_from_db()
    _grant_for(message)
    pull = message.human_check.pull
    pull.refresh_from_db()
    if not pull.is_open:
        raise Refused(f"The pull is {pull.state}.")
    if not pull.repository.is_enforced:
        raise Refused("ReviewHub no longer writes to this repository.")
    if message.quotes_findings and not pull.repository.posts_findings:
        raise Refused("This repository's findings are no longer posted in full.")
    if clock.age(message.requested_at) > GIVE_UP_AFTER:
        raise Refused("It could not be posted within five minutes.")
    agent_messages.begin_write(message=message, job=job)
    try:
        forge.create_comment(pull.repository.ref, pull.number, message.text)
    except (ForgeRefused, NotFound, RateLimited):
        agent_messages.record_not_written(message=message)
        raise


def _grant_for(message: AgentMessage) -> PostingGrant:
    check = message.human_check
    app = posting.app_on(check.pull.repository.connection.host)
    grant = posting.grant_of(check.reviewer, app) if app else None
    if grant is None:
        raise Refused("ReviewHub may no longer post as you.")
    return grant
