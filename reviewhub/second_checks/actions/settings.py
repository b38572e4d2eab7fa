"""Switching second checks on and off, and telling everyone."""

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import NotAllowed
from reviewhub.core.queries import access
from reviewhub.models import PullOpening, User
from reviewhub.notifications.actions import notifications
from reviewhub.notifications.domain import NoticeTopic
from reviewhub.second_checks.actions.turns import end_turn
from reviewhub.second_checks.queries import turns


@transaction.atomic
def set_share(*, percent: int, actor: User) -> None:
    """Zero switches them off."""
    if not access.may_set_second_checks(actor):
        raise NotAllowed("Only a lead can set up second checks.")
    site = locks.site()
    if percent == site.second_check_percent:
        return
    if not percent:
        site.second_checks_since = None
        _stop()
    elif not site.second_check_percent:
        site.second_checks_since = clock.now()
        _announce()
    site.second_check_percent = percent
    site.save(update_fields=["second_check_percent", "second_checks_since"])
    summary = f"had {percent}% of signed-off pulls checked again"
    audit.record(
        "second_check.share_set", summary if percent else "switched second checks off", actor=actor
    )


def dismiss_news(*, user: User) -> None:
    User.objects.filter(pk=user.pk).update(has_second_check_news=False)


def _announce() -> None:
    everyone = User.objects.filter(is_active=True)
    everyone.update(has_second_check_news=True)
    for user in everyone:
        notifications.enqueue_to_person(user, NoticeTopic.SECOND_CHECKS_ON)


def _stop() -> None:
    for stale in turns.under_way().order_by("pull__repository"):
        locks.pull(stale.pull)
        if check := turns.under_way().filter(pk=stale.pk).first():
            end_turn(check, is_last=True)
    PullOpening.objects.all().delete()
    User.objects.update(has_second_check_news=False)
