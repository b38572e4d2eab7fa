"""Counting many past pulls again, a few at a turn, so that the gate is not held up."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Min

from reviewhub.core.actions import locks, work
from reviewhub.escapes.actions import escapes
from reviewhub.models import Pull
from reviewhub.policy.queries.bugs import confirmed_escapes
from reviewhub.reports.actions import report_entries

# Few enough that a sign-off waiting for the repository's lock is not kept long.
PULLS_PER_TURN = 25
# SQLite keeps no queue of writers: one that waits tries again every tenth of a second.
REST_SECONDS = 0.25


def owe_every_pull() -> None:
    """Removed repositories count too."""
    _owe_next_repository(after=0, only_escaped=False)


def count_or_owe_escaped(pulls: Collection[Pull]) -> None:
    """The caller holds their repositories' locks."""
    if len(pulls) <= PULLS_PER_TURN:
        for pull in pulls:
            escapes.recount(locks.pull(pull))
        return
    repository_id, first = min((pull.repository_id, pull.pk) for pull in pulls)
    _owe(repository_id, first - 1, only_escaped=True, delay_seconds=REST_SECONDS)


def is_under_way() -> bool:
    return work.is_owed(work.Job.RECOUNT_DAYS)


@transaction.atomic
def take_turn(*, repository_id: int, after_pull_id: int, only_escaped: bool) -> None:
    """Owes the next turn with this one, so a restart carries on where it stopped."""
    later = locks.repository(repository_id).pulls.filter(pk__gt=after_pull_id)
    if only_escaped:
        later = later.filter(pk__in=confirmed_escapes().values("pull"))
    pulls = list(later.order_by("pk").select_related("revision__commit")[:PULLS_PER_TURN])
    if only_escaped:
        for pull in pulls:
            escapes.recount(pull)
    else:
        report_entries.recount_each(pulls)
    if len(pulls) == PULLS_PER_TURN:
        _owe(repository_id, pulls[-1].pk, only_escaped=only_escaped, delay_seconds=REST_SECONDS)
    else:
        _owe_next_repository(after=repository_id, only_escaped=only_escaped)


def _owe_next_repository(*, after: int, only_escaped: bool) -> None:
    """One at a time, or their turns would fill each other's rests."""
    pulls = Pull.objects.filter(repository__gt=after)
    if only_escaped:
        pulls = pulls.filter(pk__in=confirmed_escapes().values("pull"))
    if following := pulls.aggregate(first=Min("repository"))["first"]:
        _owe(following, 0, only_escaped=only_escaped)


def _owe(
    repository_id: int, after_pull_id: int, *, only_escaped: bool, delay_seconds: float = 0
) -> None:
    key = f"{repository_id}:{after_pull_id}{':escapes' if only_escaped else ''}"
    work.owe(work.Job.RECOUNT_DAYS, key, repository_id=None, delay_seconds=delay_seconds)
