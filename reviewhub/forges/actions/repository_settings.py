"""What an admin changes about a connected repository."""

import secrets
from dataclasses import replace

from django.db import transaction

from reviewhub.accounts.queries.setup import survey_of
from reviewhub.config import clock
from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import Refused
from reviewhub.core.actions.locks import connected_repository
from reviewhub.forges.actions import repositories, setup_checks
from reviewhub.forges.actions.repositories import Audience
from reviewhub.forges.domain.forge_setup import Answer
from reviewhub.models import Repository, User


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
    repositories.set_audience(locks.repository(repository.pk), audience, actor=actor)


@transaction.atomic
def renew_webhook_secret(*, repository: Repository, actor: User) -> str:
    """For the whole connection, so for every repository that shares it."""
    repository = connected_repository(repository)
    if repository.connection.app_id:
        raise Refused("The GitHub App has one webhook for all its repositories.")
    secret = repository.connection.webhook_secret = secrets.token_urlsafe(32)
    repository.connection.save(update_fields=["sealed_webhook_secret"])
    # Whatever webhook the forge has is refused from now on.
    for each in repository.connection.repositories.all():
        setup_checks.record_survey(
            repository=each, survey=replace(survey_of(each), has_webhook=Answer.UNKNOWN)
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
    repository.work.all().delete()
    repositories.forget_unused_token(repository.connection)
    summary = f"removed {repository.full_name}"
    audit.record("repository.removed", summary, actor=actor, repository=repository)
