"""Connecting a repository, and what an admin or its forge then changes about it."""

import secrets
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from django.db import transaction

from reviewhub.accounts.queries.setup import setup_check_of
from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue, hooks, locks
from reviewhub.core.actions.errors import Refused
from reviewhub.core.actions.locks import connected_repository
from reviewhub.core.domain.forge_facts import ForgeKind, PullState, RepositoryFacts
from reviewhub.forges.actions import setup_checks
from reviewhub.forges.domain import CheckResult
from reviewhub.models import Connection, Mode, Repository, Team, User
from reviewhub.models.fields import UnreadableSecret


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
        connection.save(update_fields=["encrypted_token"])


@transaction.atomic
def switch_probe(*, repository: Repository, uses_probe: bool, actor: User) -> None:
    repository = connected_repository(repository)
    if uses_probe == repository.uses_probe:
        return
    repository.uses_probe = uses_probe
    repository.save(update_fields=["uses_probe"])
    summary = f"switched the probe {'on' if uses_probe else 'off'} for {repository.full_name}"
    audit.record("repository.changed", summary, actor=actor, repository=repository)


@transaction.atomic
def change_access(*, repository: Repository, audience: Audience, actor: User) -> None:
    """Works on a removed repository too, since its history can still be read."""
    set_audience(locks.repository(repository.pk), audience, actor=actor)


@transaction.atomic
def renew_webhook_secret(*, repository: Repository, actor: User) -> str:
    """For the whole connection, so for every repository that shares it."""
    repository = connected_repository(repository)
    if repository.connection.app_id:
        raise Refused("The GitHub App has one webhook for all its repositories.")
    secret = repository.connection.webhook_secret = secrets.token_urlsafe(32)
    repository.connection.save(update_fields=["encrypted_webhook_secret"])
    # Whatever webhook the forge has is refused from now on.
    for each in repository.connection.repositories.all():
        setup_checks.record_setup_check(
            repository=each,
            setup_check=replace(setup_check_of(each), has_webhook=CheckResult.UNKNOWN),
        )
    summary = f"made a new webhook secret for {repository.full_name}"
    audit.record("repository.secret_renewed", summary, actor=actor, repository=repository)
    return secret


@transaction.atomic
def remove_repository(*, repository: Repository, actor: User) -> None:
    """Its history stays. The forge's token is forgotten once nothing uses it."""
    repository = connected_repository(repository)
    repository.removed_at = clock.now()
    repository.save(update_fields=["removed_at"])
    repository.jobs.all().delete()
    forget_unused_token(repository.connection)
    summary = f"removed {repository.full_name}"
    audit.record("repository.removed", summary, actor=actor, repository=repository)


def _holds(connection: Connection, token: str) -> bool:
    return _is_readable(connection) and connection.token == token


def _is_readable(connection: Connection) -> bool:
    try:
        return bool(connection.webhook_secret)
    except UnreadableSecret:
        return False
