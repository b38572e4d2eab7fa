"""What an admin changes about a connected repository."""

import secrets
from collections.abc import Iterable
from dataclasses import replace

from django.db import transaction

from reviewhub.actions import audit, gate, locks, policies, reading, repositories, setup, statuses
from reviewhub.actions.errors import Refused
from reviewhub.actions.repositories import Audience
from reviewhub.actions.text import cleaned
from reviewhub.config import clock
from reviewhub.domain.forge_facts import PullState
from reviewhub.domain.forge_setup import Answer
from reviewhub.models import Mode, Repository, User
from reviewhub.queries.setup import survey_of


@transaction.atomic
def change_gate(
    *,
    repository: Repository,
    mode: Mode,
    checks_every_pull: bool,
    suite_names: Iterable[str],
    actor: User,
) -> None:
    repository = _still_connected(repository)
    typed = (cleaned(name, name="A status name", limit=255) for name in suite_names)
    names = list(dict.fromkeys(filter(None, typed)))
    is_new_mode = mode != repository.mode
    is_new_reach = checks_every_pull != repository.checks_every_pull
    is_new_suite = names != repository.suite_names
    repository.mode, repository.checks_every_pull = mode, checks_every_pull
    repository.suite_names = names
    repository.save(update_fields=["mode", "checks_every_pull", "suite_names"])

    changes = []
    if is_new_mode:
        changes.append(f"{mode} mode")
        if repository.is_enforced:
            _owe_every_status(repository, judge_first=is_new_reach)
    if is_new_reach:
        changes.append("checks every pull" if checks_every_pull else "checks agent work only")
    if is_new_suite:
        changes.append(f"the suite is {', '.join(names) or 'found automatically'}")
        reading.owe_everything(repository=repository)
    if changes:
        summary = f"changed {repository.full_name}: {'; '.join(changes)}"
        audit.record("repository.changed", summary, actor=actor, repository=repository)
        policies.owe_judging(repository)


@transaction.atomic
def switch_probe(*, repository: Repository, uses_probe: bool, actor: User) -> None:
    repository = _still_connected(repository)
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
    repository = _still_connected(repository)
    if repository.connection.app_id:
        raise Refused("The GitHub App has one webhook for all its repositories.")
    secret = repository.connection.webhook_secret = secrets.token_urlsafe(32)
    repository.connection.save(update_fields=["sealed_webhook_secret"])
    # Whatever webhook the forge has is refused from now on.
    for each in repository.connection.repositories.all():
        setup.record_survey(
            repository=each, survey=replace(survey_of(each), has_webhook=Answer.UNKNOWN)
        )
    summary = f"made a new webhook secret for {repository.full_name}"
    audit.record("repository.secret_renewed", summary, actor=actor, repository=repository)
    return secret


@transaction.atomic
def remove_repository(*, repository: Repository, actor: User) -> None:
    """Its history stays. The forge's token is forgotten once nothing uses it."""
    repository = _still_connected(repository)
    repository.removed_at = clock.now()
    repository.save(update_fields=["removed_at"])
    repository.work.all().delete()
    repositories.forget_unused_token(repository.connection)
    summary = f"removed {repository.full_name}"
    audit.record("repository.removed", summary, actor=actor, repository=repository)


def _still_connected(stale: Repository) -> Repository:
    repository = locks.repository(stale.pk)
    if repository.removed_at:
        raise Refused(f"{repository.path} has been removed. Connect it again first.")
    return repository


def _owe_every_status(repository: Repository, *, judge_first: bool) -> None:
    for pull in repository.pulls.filter(state=PullState.OPEN).select_related("revision__commit"):
        # Statuses go out ahead of other work, so an outdated success would open the gate.
        if judge_first:
            gate.refresh(pull)
        # Anyone may have written to the status while we only observed.
        statuses.doubt(commit=pull.current.commit)
        statuses.owe_status(pull.current.commit, repository)
