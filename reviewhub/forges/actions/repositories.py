"""Connecting repositories, and recording what a poll found."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import Q

from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue, hooks, locks
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.forge_facts import ForgeKind, PullState, RepositoryFacts
from reviewhub.core.domain.quotas import Quota
from reviewhub.models import Connection, Mode, Repository, Team, User
from reviewhub.models.fields import UnreadableSecret

LONGEST_HOLD_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class Audience:
    """Who may see a repository. Admins always may."""

    is_restricted: bool
    teams: frozenset[Team] = frozenset()


EVERYONE = Audience(is_restricted=False)
ADMINS_ONLY = Audience(is_restricted=True)


@transaction.atomic
def add_repository(
    *,
    kind: ForgeKind,
    web_url: str,
    token: str,
    facts: RepositoryFacts,
    mode: Mode,
    audience: Audience | None = None,
    actor: User | None = None,
) -> Repository:
    """Adding one again replaces its connection's token and keeps the webhook's address.

    With no `audience`, a known one keeps its own, and a new private one is for admins alone.
    """
    on_this_forge = Connection.objects.filter(kind=kind, web_url=web_url)
    repository = Repository.objects.filter(
        connection__in=on_this_forge, external_id=facts.external_id
    ).first()
    if repository:
        repository = locks.repository(repository.pk)
    if repository and repository.connection.app_id and not repository.removed_at:
        raise Refused(f"{repository.path} is connected through the GitHub App, and needs no token.")
    if repository is None or repository.connection.installation_id:
        by_token = on_this_forge.filter(installation_id=None)
        connection = next((each for each in by_token if _holds(each, token)), None)
        connection = connection or Connection(
            kind=kind, web_url=web_url, host=urlsplit(web_url).netloc.lower()
        )
        repository = repository or Repository(
            external_id=facts.external_id, is_restricted=facts.is_private
        )
        repository.connection = connection
    connection = repository.connection
    if connection.pk is None or not _is_readable(connection):
        connection.webhook_secret = secrets.token_urlsafe(32)
    connection.token, connection.limited_until, connection.quota_resets_at = token, None, None
    connection.save()
    repository.path, repository.default_branch = facts.path, facts.default_branch
    repository.mode, repository.removed_at, repository.is_withdrawn = mode, None, False
    repository.save()
    summary = f"connected {repository.full_name} in {mode} mode"
    audit.record("repository.connected", summary, actor=actor, repository=repository)
    follow_visibility(repository, facts)
    if audience:
        set_audience(repository, audience, actor=actor)
    hooks.repository_connected(repository)
    enqueue.reevaluation(repository)
    enqueue.everything(repository=repository)
    return repository


def follow_rename(locked: Repository, facts: RepositoryFacts) -> None:
    if facts.path == locked.path:
        return
    summary = f"{locked.path} was renamed to {facts.path}"
    audit.record("repository.renamed", summary, repository=locked)
    locked.path = facts.path
    locked.save(update_fields=["path"])
    for number in locked.pulls.filter(state=PullState.OPEN).values_list("number", flat=True):
        enqueue.pull_read(locked.pk, number)


def follow_visibility(locked: Repository, facts: RepositoryFacts) -> None:
    """One that turns private is for admins alone, unless one of them has said who may see it."""
    if facts.is_private == locked.is_private:
        return
    turned_private = facts.is_private and locked.is_private is False
    locked.is_private = facts.is_private
    if turned_private and not (locked.is_access_confirmed or locked.is_restricted):
        locked.is_restricted = True
        summary = f"{locked.full_name} became private, so only admins see it"
        audit.record("repository.access_changed", summary, repository=locked)
    locked.save(update_fields=["is_private", "is_restricted"])
    hooks.audience_changed(locked)


def set_audience(locked: Repository, audience: Audience, *, actor: User | None) -> None:
    before = Audience(locked.is_restricted, frozenset(locked.teams.all()))
    if audience == before and locked.is_access_confirmed:
        return
    locked.is_restricted, locked.is_access_confirmed = audience.is_restricted, True
    locked.save(update_fields=["is_restricted", "is_access_confirmed"])
    locked.teams.set(audience.teams)
    if audience.is_restricted != before.is_restricted:
        hooks.audience_changed(locked)
    if audience.is_restricted:
        names = ", ".join(sorted(team.name for team in audience.teams))
        summary = f"restricted {locked.full_name} to {names or 'admins'}"
    else:
        summary = f"opened {locked.full_name} to every account"
    audit.record("repository.access_changed", summary, actor=actor, repository=locked)


def forget_unused_token(connection: Connection) -> None:
    if not connection.repositories.filter(removed_at=None).exists():
        connection.token = ""
        connection.save(update_fields=["sealed_token"])


def hold_calls(*, connection_id: int, seconds: float, may_grow: bool = False) -> None:
    """With `may_grow`, a limit met again soon after the last wait doubles that wait."""
    now = clock.now()
    connection = Connection.objects.get(pk=connection_id)
    last_end, last_seconds = connection.limited_until, connection.limited_seconds
    if may_grow and last_end and 0 <= (now - last_end).total_seconds() < last_seconds:
        seconds = min(max(seconds, 2 * last_seconds), LONGEST_HOLD_SECONDS)
    until = now + timedelta(seconds=seconds)
    ends_sooner = Q(limited_until=None) | Q(limited_until__lt=until)
    Connection.objects.filter(ends_sooner, pk=connection_id).update(
        limited_until=until, limited_seconds=seconds
    )


def record_quota(*, connection_id: int, quota: Quota) -> None:
    Connection.objects.filter(pk=connection_id).update(
        quota_limit=quota.limit, quota_remaining=quota.remaining, quota_resets_at=quota.resets_at
    )


def _holds(connection: Connection, token: str) -> bool:
    return _is_readable(connection) and connection.token == token


def _is_readable(connection: Connection) -> bool:
    try:
        return bool(connection.webhook_secret)
    except UnreadableSecret:
        return False
