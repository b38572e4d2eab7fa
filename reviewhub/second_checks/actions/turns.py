"""Drawing second checks, asking someone, and moving on when they do not answer."""

from functools import cache

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries import site
from reviewhub.gate.queries import gate
from reviewhub.models import Pull, PullOpening, SecondCheck, User
from reviewhub.naming.queries import Roster
from reviewhub.notifications.actions import notifications
from reviewhub.notifications.domain import NoticeTopic
from reviewhub.recipes.actions import jobs
from reviewhub.second_checks import domain
from reviewhub.second_checks.domain import SecondCheckState
from reviewhub.second_checks.queries import turns


def advance() -> None:
    """Runs on a timer, in any process. It takes a lock only where something has to change."""
    settings = site.current()
    if not settings.second_check_percent:
        return
    for pull in Pull.objects.filter(pk__in=turns.newly_drawn(settings)):
        draw(pull=pull)
    roster_of = cache(Roster)
    for check in turns.under_way().order_by("pk"):
        if _has_step(check, roster_of(check.pull.repository)):
            step(pull=check.pull)
    too_old = clock.now() - 2 * domain.OFFERED_FOR
    spent = PullOpening.objects.filter(pull__state=PullState.MERGED, pull__ended_at__lt=too_old)
    if spent.exists():
        spent.delete()


@transaction.atomic
def draw(*, pull: Pull) -> None:
    """It leaves no trace on the pull, so that nobody can tip off the second checker."""
    pull = locks.pull(pull)
    if standing := gate.standing_sign_offs(pull, at=clock.now()):
        SecondCheck.objects.get_or_create(
            pull=pull, defaults={"revision": pull.current, "sign_off": standing[-1]}
        )


@transaction.atomic
def step(*, pull: Pull) -> None:
    pull = locks.pull(pull)
    if (check := turns.under_way().filter(pull=pull).first()) is None:
        return
    roster = Roster(pull.repository)
    if turns.has_moved_on(check, pull):
        end_turn(check)
        if check.state != SecondCheckState.DONE:
            # Its next sign-off draws it again.
            check.delete()
    elif turns.cannot_be_made(check, pull):
        end_turn(check, is_last=True)
    else:
        if turns.is_turn_over(check, roster):
            end_turn(check)
        is_free = check.state == SecondCheckState.UNASSIGNED
        if is_free and (checker_id := turns.next_checker(pull, roster)):
            ask(check, User.objects.get(pk=checker_id))


def ask(check: SecondCheck, checker: User) -> None:
    """The caller holds the lock."""
    # Another repository's lock may have given them one meanwhile.
    free = User.objects.filter(pk=checker.pk, hidden_pull_id=None)
    if not free.update(hidden_pull_id=check.pull_id):
        return
    check.state, check.checker, check.asked_at = SecondCheckState.ASKED, checker, clock.now()
    check.turns += 1
    check.save()
    if not checker.opt_outs.filter(topic=NoticeTopic.TURN).exists():
        notifications.enqueue_to_person(checker, NoticeTopic.SECOND_CHECK)


def end_turn(check: SecondCheck, *, is_last: bool = False) -> None:
    """The caller holds the lock. Whoever has reported something has made their check."""
    if check.findings.exists():
        finish(check)
        return
    _release(check)
    is_over = is_last or check.turns >= domain.MAX_TURNS
    check.state = SecondCheckState.LAPSED if is_over else SecondCheckState.UNASSIGNED
    check.checker = check.asked_at = check.visited_at = None
    check.save()


def finish(check: SecondCheck) -> None:
    """The caller holds the lock."""
    _release(check)
    check.state, check.done_at = SecondCheckState.DONE, clock.now()
    check.save()
    summary = "made a second check, which is no sign-off"
    audit.record("second_check.done", summary, actor=check.checker, pull=check.pull)


def _release(check: SecondCheck) -> None:
    if check.checker_id:
        User.objects.filter(pk=check.checker_id).update(hidden_pull_id=None)
        PullOpening.objects.get_or_create(pull=check.pull, user_id=check.checker_id)
        jobs.remove_second_check(check.pull)


def _has_step(check: SecondCheck, roster: Roster) -> bool:
    pull = check.pull
    if turns.has_moved_on(check, pull) or turns.cannot_be_made(check, pull):
        return True
    if check.state == SecondCheckState.UNASSIGNED:
        return turns.next_checker(pull, roster) is not None
    return turns.is_turn_over(check, roster)
