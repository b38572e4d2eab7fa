"""The job that creates or updates our comment on a pull."""

import logging
from datetime import timedelta

from reviewhub.config import clock
from reviewhub.core.actions.outbox import NotYet
from reviewhub.core.adapters.errors import (
    ForgeError,
    ForgeRefused,
    ForgeUnavailable,
    NotFound,
    RateLimited,
)
from reviewhub.core.domain.forge_facts import Comment, ForgeKind
from reviewhub.forges.adapters.base import Forge
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.gate.actions import comments
from reviewhub.gate.domain.comments import comment_text, digest_of, is_marked
from reviewhub.gate.queries.batch import summary_of
from reviewhub.models import PendingJob, Pull, PullComment, Repository

logger = logging.getLogger(__name__)

# A forge can still be working on a request that we have given up on.
TIME_TO_LAND = timedelta(minutes=2)


def post_comment(job: PendingJob, repository: Repository) -> None:
    if not repository.is_enforced:
        return
    pull = repository.pulls.get(pk=int(job.key))
    known = PullComment.objects.filter(pull=pull).first() or PullComment(pull=pull)
    summary = summary_of(pull)
    text = comment_text(summary)
    if known.settled_at and known.settled_digest == digest_of(text) == known.shown_digest:
        if pull.read_at <= known.settled_at:
            return
    elif known.settled_at and (wait := _seconds_until_next_write(known)):
        raise NotYet(wait)
    with forge_of(repository.connection) as forge:
        try:
            comment_id = _update(forge, job, known, text)
            if comment_id is None and summary.deserves_a_comment:
                comment_id = _create(forge, job, pull, text)
        except RateLimited as limit:
            # Comments have a limit of their own, which must not hold statuses back.
            raise NotYet(limit.wait_seconds) from None
        except ForgeUnavailable:
            raise
        except ForgeError as error:
            logger.warning("No comment on %s#%s: %s", repository.path, pull.number, error)
            comments.record_refusal(pull=pull, job=job, text=text)
            return
    comments.record_shown(pull=pull, job=job, comment_id=comment_id, text=text)


def _seconds_until_next_write(known: PullComment) -> float:
    assert known.settled_at is not None
    return max((comments.BETWEEN_WRITES - clock.age(known.settled_at)).total_seconds(), 0)


def _update(forge: Forge, job: PendingJob, known: PullComment, text: str) -> int | None:
    """The id of our comment, which now says `text`; None if there is none."""
    must_list = ForgeKind(known.pull.repository.connection.kind).lists_comments_to_edit
    if known.external_id and known.shown_digest != digest_of(text) and not must_list:
        return _edit(forge, job, known.pull, known.external_id, text)
    found = _find(forge, known) if known.external_id or known.creating_since else None
    if found is None:
        if known.creating_since and (age := clock.age(known.creating_since)) < TIME_TO_LAND:
            raise NotYet((TIME_TO_LAND - age).total_seconds())
        return None
    if digest_of(found.body) == digest_of(text):
        return found.id
    return _edit(forge, job, known.pull, found.id, text)


def _find(forge: Forge, known: PullComment) -> Comment | None:
    pull = known.pull
    listed = forge.comments(pull.repository.ref, pull.number)
    if known.external_id:
        return next((each for each in listed if each.id == known.external_id), None)
    marked = [each for each in listed if is_marked(each.body) and each.author_login]
    login = forge.own_login(pull.repository.ref, pull.head_sha) if marked else ""
    return next((each for each in marked if each.author_login == login), None)


def _edit(forge: Forge, job: PendingJob, pull: Pull, comment_id: int, text: str) -> int | None:
    _begin(job, pull, is_new=False)
    try:
        forge.edit_comment(pull.repository.ref, comment_id, text)
    except NotFound:
        # This is also how a forge hides a comment from a token that may not edit it.
        if any(each.id == comment_id for each in forge.comments(pull.repository.ref, pull.number)):
            raise
        return None
    return comment_id


def _create(forge: Forge, job: PendingJob, pull: Pull, text: str) -> int:
    _begin(job, pull, is_new=True)
    try:
        return forge.create_comment(pull.repository.ref, pull.number, text).id
    except (ForgeRefused, NotFound, RateLimited):
        comments.record_not_created(pull=pull)
        raise


def _begin(job: PendingJob, pull: Pull, *, is_new: bool) -> None:
    if not comments.begin_write(pull=pull, job=job, is_new=is_new):
        raise NotYet(0)
