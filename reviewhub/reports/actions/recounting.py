"""Recounting many past pulls in small batches, so that the gate is not held up."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Min

from reviewhub.core.actions import audit, locks, outbox
from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import site as site_queries
from reviewhub.escapes.actions import escapes
from reviewhub.models import Pull, User
from reviewhub.policy.queries.bugs import confirmed_escapes
from reviewhub.reports.actions import entries

# Few enough that a sign-off waiting for the repository's lock is not kept long.
PULLS_PER_TURN = 25
# SQLite keeps no queue of writers: one that waits tries again every tenth of a second.
REST_SECONDS = 0.25
LOWEST_BREAK_EVEN, HIGHEST_BREAK_EVEN = 0.1, 50


def enqueue_every_pull() -> None:
    """Removed repositories count too."""
    _enqueue_next_repository(after=0, only_escaped=False)


def count_or_enqueue_escaped(pulls: Collection[Pull]) -> None:
    """The caller holds their repositories' locks."""
    if len(pulls) <= PULLS_PER_TURN:
        for pull in pulls:
            escapes.recount(locks.pull(pull))
        return
    repository_id, first = min((pull.repository_id, pull.pk) for pull in pulls)
    _enqueue(repository_id, first - 1, only_escaped=True, delay_seconds=REST_SECONDS)


def is_under_way() -> bool:
    return outbox.is_pending(outbox.Job.RECOUNT_DAYS)


@transaction.atomic
def recount_batch(*, repository_id: int, after_pull_id: int, only_escaped: bool) -> None:
    """Runs one batch and enqueues the next with it, so a restart resumes where it stopped."""
    later = locks.repository(repository_id).pulls.filter(pk__gt=after_pull_id)
    if only_escaped:
        later = later.filter(pk__in=confirmed_escapes().values("pull"))
    pulls = list(later.order_by("pk").select_related("revision__commit")[:PULLS_PER_TURN])
    if only_escaped:
        for pull in pulls:
            escapes.recount(pull)
    else:
        entries.recount_each(pulls)
    if len(pulls) == PULLS_PER_TURN:
        _enqueue(repository_id, pulls[-1].pk, only_escaped=only_escaped, delay_seconds=REST_SECONDS)
    else:
        _enqueue_next_repository(after=repository_id, only_escaped=only_escaped)


@transaction.atomic
def set_report_settings(
    *, time_zone: str, break_even_percent: float, digest_to_channels: bool, actor: User
) -> None:
    if time_zone not in site_queries.time_zone_names():
        raise Refused(f"There is no time zone {time_zone!r}. Give one such as Europe/Paris.")
    if not LOWEST_BREAK_EVEN <= break_even_percent <= HIGHEST_BREAK_EVEN:
        raise Refused(f"The break-even rate is from {LOWEST_BREAK_EVEN}% to {HIGHEST_BREAK_EVEN}%.")
    site = locks.site()
    if time_zone != site.time_zone:
        summary = f"changed the report's time zone from {site.time_zone} to {time_zone}"
        audit.record("reports.time_zone_set", summary, actor=actor)
        enqueue_every_pull()
    if break_even_percent != site.break_even_percent:
        change = f"from {site.break_even_percent:g}% to {break_even_percent:g}%"
        audit.record("reports.break_even_set", f"changed the break-even rate {change}", actor=actor)
    if digest_to_channels != site.digest_to_channels:
        summary = f"turned {'on' if digest_to_channels else 'off'} the digest in shared channels"
        audit.record("reports.digest_set", summary, actor=actor)
    site.time_zone, site.break_even_percent = time_zone, break_even_percent
    site.digest_to_channels = digest_to_channels
    site.save(update_fields=["time_zone", "break_even_percent", "digest_to_channels"])


def _enqueue_next_repository(*, after: int, only_escaped: bool) -> None:
    """One repository at a time, or their batches would fill the pauses left for other writers."""
    pulls = Pull.objects.filter(repository__gt=after)
    if only_escaped:
        pulls = pulls.filter(pk__in=confirmed_escapes().values("pull"))
    if following := pulls.aggregate(first=Min("repository"))["first"]:
        _enqueue(following, 0, only_escaped=only_escaped)


def _enqueue(
    repository_id: int, after_pull_id: int, *, only_escaped: bool, delay_seconds: float = 0
) -> None:
    key = f"{repository_id}:{after_pull_id}{':escapes' if only_escaped else ''}"
    outbox.enqueue(outbox.Job.RECOUNT_DAYS, key, repository_id=None, delay_seconds=delay_seconds)
