"""Enqueuing notifications: an `Occasion` for the event, then a `Notice` for each address."""

from collections.abc import Iterator
from datetime import date, timedelta

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import locks, outbox
from reviewhub.core.actions.outbox import Job
from reviewhub.core.queries import site as site_queries
from reviewhub.gate.domain.gate import Verdict
from reviewhub.gate.queries.batch import PullBatch
from reviewhub.models import ChatChannel, Notice, Occasion, Pull, User
from reviewhub.naming import queries as naming
from reviewhub.naming.actions import reviewers
from reviewhub.notifications.domain import Medium, NoticeState, NoticeTopic
from reviewhub.notifications.queries import messages
from reviewhub.notifications.queries import notifications as queries
from reviewhub.reports.actions import recounting

RETRY_AFTER = (timedelta(seconds=30), timedelta(minutes=2), timedelta(minutes=10))
# The prefix of a job's key.
OCCASION, NOTICE = "occasion", "notice"


def enqueue_notices(batch: PullBatch) -> None:
    """The caller holds the lock, and has not saved the pulls yet."""
    due = [each for pull in batch.pulls for each in _occasions(pull, batch)]
    if not due:
        return
    held = set(Occasion.objects.filter(pull__in=batch.ids).values_list("pull", "topic", "revision"))
    # A suppressed occasion is recorded too, or the next refresh would announce it.
    new = Occasion.objects.bulk_create(
        each for each in due if (each.pull_id, each.topic, each.revision_id) not in held
    )
    enforced = [each for each in new if each.pull.repository.is_enforced]
    stored = Pull.objects.only("policy_version", "verdict", "is_queued")
    before = stored.in_bulk([each.pull_id for each in enforced if each.topic == NoticeTopic.READY])
    for each in enforced:
        if each.topic == NoticeTopic.FIX or not _is_part_of_a_flood(
            each.pull, before[each.pull_id]
        ):
            outbox.enqueue(Job.NOTIFY, f"{OCCASION}:{each.pk}", repository_id=None)


def allow_another_fix_notice(pull: Pull) -> None:
    """For a reply to someone who has already answered this revision. The caller holds the lock."""
    pull.occasions.filter(topic=NoticeTopic.FIX, revision=pull.current).delete()


def enqueue_unsent_notice(pull: Pull) -> None:
    """Its sender has usually moved on, believing the agent at work. The caller holds the lock."""
    occasion, is_new = pull.occasions.get_or_create(topic=NoticeTopic.UNSENT, revision=pull.current)
    if is_new:
        outbox.enqueue(Job.NOTIFY, f"{OCCASION}:{occasion.pk}", repository_id=None)


@transaction.atomic
def address_notices(*, occasion: Occasion) -> None:
    pull = locks.pull(occasion.pull)
    if occasion.notices.exists():
        return
    if not queries.still_holds(occasion, pull):
        # Nobody was notified, so the occasion may be raised again.
        occasion.delete()
        return
    if occasion.topic == NoticeTopic.READY:
        # The job that names its reviewer may not have run yet.
        reviewers.name_each(repository_id=pull.repository_id, pull_ids=[pull.pk])
    for user in queries.audience(occasion.topic, pull):
        if not (occasion.topic == NoticeTopic.FIX and queries.knows_of_fix(user, pull)):
            enqueue_to_person(user, occasion.topic, occasion=occasion)
    if occasion.topic == NoticeTopic.READY:
        for channel in queries.channels_for(pull):
            enqueue_to_channel(channel, occasion.topic, occasion=occasion)


def enqueue_to_person(
    user: User, topic: str, *, occasion: Occasion | None = None, week: date | None = None
) -> list[Notice]:
    """One for each address that they have."""
    enqueued = []
    if queries.can_email(user):
        enqueued.append(
            _enqueue(Notice(topic=topic, user=user, medium=Medium.EMAIL, week=week), occasion)
        )
    if channel := queries.own_channel(user):
        enqueued.append(enqueue_to_channel(channel, topic, occasion=occasion, week=week))
    return enqueued


def enqueue_to_channel(
    channel: ChatChannel, topic: str, *, occasion: Occasion | None = None, week: date | None = None
) -> Notice:
    notice = Notice(
        topic=topic, user_id=channel.owner_id, medium=Medium.CHAT, channel=channel, week=week
    )
    return _enqueue(notice, occasion)


@transaction.atomic
def drop_if_outdated(*, notice: Notice) -> bool:
    pull = locks.pull(notice.pull) if notice.pull else None
    occasion = notice.occasion
    if pull and not (occasion and queries.still_holds(occasion, pull)):
        _save(notice, NoticeState.DROPPED, "The pull had moved on.")
        if occasion and not occasion.notices.exclude(state=NoticeState.DROPPED).exists():
            occasion.delete()
    elif not _has_address(notice):
        _save(notice, NoticeState.DROPPED, "The address was removed.")
    elif not _is_still_for_them(notice, pull):
        _save(notice, NoticeState.DROPPED, "It no longer concerned this recipient.")
    return notice.state == NoticeState.DROPPED


def record_sent(*, notice: Notice) -> None:
    notice.attempts, notice.sent_at = notice.attempts + 1, clock.now()
    _save(notice, NoticeState.SENT, "")


def record_failure(*, notice: Notice, cause: str, is_final: bool) -> timedelta | None:
    """How long until the next attempt; None if there will be none."""
    notice.attempts += 1
    gives_up = is_final or notice.attempts > len(RETRY_AFTER)
    _save(notice, NoticeState.FAILED if gives_up else NoticeState.WAITING, cause)
    return None if gives_up else RETRY_AFTER[notice.attempts - 1]


def enqueue_turn_notices() -> None:
    """One for each person, however many of their pulls have news. It usually only reads."""
    due = naming.waiting().filter(is_notice_due=True)
    for user in User.objects.filter(pk__in=due.values("reviewer")):
        with transaction.atomic():
            # Only the process whose update finds the rows sends the notice.
            is_ours = due.filter(reviewer=user).update(is_notice_due=False)
            if is_ours and queries.wants_turn_notice(user):
                enqueue_to_person(user, NoticeTopic.TURN)


def enqueue_digests() -> None:
    """Idempotent, and safe to call from any process. It usually only reads."""
    if messages.week_due() and not recounting.is_under_way():
        _enqueue_once()


def _occasions(pull: Pull, batch: PullBatch) -> Iterator[Occasion]:
    is_ready = queries.is_ready(pull)
    has_news = batch.findings_to_verify[pull.pk] or queries.has_replay_result(pull)
    if not (is_ready or (has_news and queries.is_cleared(pull))):
        return
    if is_ready and queries.is_in_highest_tier(pull):
        yield Occasion(pull=pull, topic=NoticeTopic.READY)
    if pull.is_held_by_replay:
        return
    if any(check.revision_id != pull.revision_id for check in batch.checks[pull.pk]):
        yield Occasion(pull=pull, topic=NoticeTopic.FIX, revision=pull.current)


def _is_part_of_a_flood(pull: Pull, before: Pull) -> bool:
    """Whether the pull became ready through a change to many pulls at once."""
    # Forges keep whole seconds.
    if pull.updated_at < pull.repository.connected_at.replace(microsecond=0):
        return True
    policy_changed = before.policy_version_id not in (None, pull.policy_version_id)
    newly_gated = not pull.agent and before.verdict == Verdict.NOT_REQUIRED and not before.is_queued
    return policy_changed or newly_gated


def _has_address(notice: Notice) -> bool:
    if notice.medium == Medium.CHAT:
        return notice.channel is not None
    return notice.user is not None and queries.can_email(notice.user)


def _is_still_for_them(notice: Notice, pull: Pull | None) -> bool:
    if notice.topic == NoticeTopic.TURN:
        return notice.user is not None and queries.wants_turn_notice(notice.user)
    if notice.topic == NoticeTopic.SECOND_CHECK:
        return notice.user is not None and notice.user.hidden_pull_id is not None
    if notice.topic == NoticeTopic.SECOND_CHECKS_ON:
        return site_queries.current().second_check_percent > 0
    if pull is None:
        return notice.week is None or messages.is_still_for_them(notice, notice.week)
    if notice.user_id:
        return bool(queries.audience(notice.topic, pull, only=notice.user_id))
    return queries.channels_for(pull).filter(notices=notice).exists()


def _enqueue(notice: Notice, occasion: Occasion | None) -> Notice:
    notice.occasion, notice.pull_id = occasion, occasion.pull_id if occasion else None
    notice.save()
    outbox.enqueue(Job.NOTIFY, f"{NOTICE}:{notice.pk}", repository_id=None)
    return notice


def _save(notice: Notice, state: NoticeState, cause: str) -> None:
    notice.state, notice.cause = state, cause
    notice.save(update_fields=["state", "cause", "attempts", "sent_at"])


@transaction.atomic
def _enqueue_once() -> None:
    site = locks.site()
    # Checked again, since another process may have enqueued it while we waited for the lock.
    if (week := messages.week_due()) is None:
        return
    site.last_digest_week = week
    site.save(update_fields=["last_digest_week"])
    for user in messages.readers():
        if messages.has_news(user, week):
            enqueue_to_person(user, NoticeTopic.DIGEST, week=week)
    for channel in messages.channels():
        if messages.has_news(channel, week):
            enqueue_to_channel(channel, NoticeTopic.DIGEST, week=week)
