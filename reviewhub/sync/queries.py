"""Choosing which pulls and commits a poll reads again."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Case, Q, QuerySet, When

from reviewhub.core.domain.forge_facts import PullFacts, PullState, Quota, Suite
from reviewhub.core.queries.repositories import watched_commits
from reviewhub.models import Commit, Connection, Pull, Repository

# Per repository and cycle, to keep within the forge's rate limits.
MAX_UNSETTLED = 20
MAX_IN_ROTATION = 5
JUST_PUSHED = timedelta(minutes=15)
JUST_VIEWED = timedelta(minutes=5)
# Without a token even an unchanged reply costs quota. A poll takes about this many requests,
# with its one commit in rotation, and polls may have half the quota.
ANONYMOUS_POLL_COST = 7
# Where webhooks work, polls only recover lost events, and a connection's repositories rotate.
POLLS_A_CYCLE = 10
SLOWEST_POLL = timedelta(minutes=15)
_COMPARED = ("state", "head_sha", "base_branch", "title", "body", "is_draft", "updated_at")


def is_due(repository: Repository, *, now: datetime) -> bool:
    connection = repository.connection
    if connection.is_suspended:
        return False
    return repository.polled_at is None or abs(now - repository.polled_at) >= _interval(repository)


def unannounced_numbers(repository: Repository, listed: Sequence[PullFacts]) -> list[int]:
    """Pulls opened, pushed to or ended since we read them. Each of those has its event."""
    numbers = Q(state=PullState.OPEN) | Q(number__in=[x.number for x in listed if x.ended_at])
    held = set(repository.pulls.filter(numbers).values_list("number", "state", "head_sha"))
    return [pull.number for pull in listed if (pull.number, pull.state, pull.head_sha) not in held]


def changed_numbers(repository: Repository, listed: Sequence[PullFacts]) -> list[int]:
    """Pulls that the forge lists differently, no longer lists as open, or that we half read."""
    ended = [pull.number for pull in listed if pull.state is not PullState.OPEN]
    rows = repository.pulls.filter(Q(state=PullState.OPEN) | Q(number__in=ended))
    held = {row[0]: row[1:] for row in rows.values_list("number", "labels", *_COMPARED)}
    half_read = Q(revision__is_read=False) | Q(revision__lines=None)
    changed = set(_open(repository).filter(half_read).values_list("number", flat=True))
    merge_shas = dict(_open(repository).values_list("number", "merge_sha"))
    for pull in listed:
        # A test merge is made some time after the push, with no other sign on the pull.
        if pull.merge_sha and merge_shas.get(pull.number, pull.merge_sha) != pull.merge_sha:
            changed.add(pull.number)
        theirs = (list(pull.labels), *(getattr(pull, name) for name in _COMPARED))
        if held.pop(pull.number, None) != theirs:
            changed.add(pull.number)
    return sorted(changed | held.keys())


def commits_to_read(repository: Repository, *, now: datetime) -> list[Commit]:
    quota = repository.connection.quota
    if quota and quota.is_low(now):
        return []
    # Those read before the clock was set back count as never read.
    read_at = Case(When(read_at__lte=now, then="read_at"))
    watched = watched_commits(repository, now=now).order_by(read_at.asc(nulls_first=True))
    lively = _open(repository).filter(
        Q(revision__began_at__gt=now - JUST_PUSHED) | Q(viewed_at__gt=now - JUST_VIEWED)
    )
    unsettled = (
        Q(suite=Suite.PENDING)
        | Q(status_changed_at__gt=now - JUST_VIEWED)
        | Q(pk__in=lively.values("revision__commit"))
    )
    first = list(watched.filter(unsettled)[:MAX_UNSETTLED])
    rest = watched.exclude(pk__in=[commit.pk for commit in first])
    # ETags expire with an App's hourly token, so the first read of each commit then costs quota.
    is_saving = repository.connection.app_id and quota and quota.is_half_spent(now)
    commits = first if is_saving else [*first, *rest[:MAX_IN_ROTATION]]
    if _anonymous_quota(repository.connection):
        return sorted(commits, key=lambda each: each.read_at or repository.connected_at)[:1]
    return commits


def _interval(repository: Repository) -> timedelta:
    connection = repository.connection
    sharing = connection.repositories.filter(removed_at=None)
    if quota := _anonymous_quota(connection):
        return timedelta(hours=2 * ANONYMOUS_POLL_COST * sharing.count() / max(quota.limit, 1))
    has_webhook = repository.has_working_webhook
    if has_webhook is None and connection.app_id:
        # An App has one webhook for all its repositories, and a quiet one never shows it.
        has_webhook = sharing.filter(has_working_webhook=True).exists()
    if not has_webhook or (cycles := sharing.count() / POLLS_A_CYCLE) <= 1:
        return timedelta()
    return min(timedelta(seconds=settings.POLL_SECONDS * cycles), SLOWEST_POLL)


def _anonymous_quota(connection: Connection) -> Quota | None:
    return connection.quota if connection.is_anonymous else None


def _open(repository: Repository) -> QuerySet[Pull]:
    return repository.pulls.filter(state=PullState.OPEN)
