"""Storing GitHub Apps, and syncing the repositories of their installations."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue, hooks, locks, outbox
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.forge_facts import ForgeKind, PullState, RepositoryFacts
from reviewhub.forges.actions import repositories
from reviewhub.forges.domain import AppRegistration, Installation
from reviewhub.models import Connection, Mode, PendingJob, Repository, User
from reviewhub.models.github_apps import GitHubApp, InstallationState


def enqueue_read(app_id: int) -> None:
    outbox.enqueue(outbox.Job.READ_INSTALLATIONS, app_id, repository_id=None)


def enqueue_read_unless_pending(app_id: int) -> None:
    """Enqueuing it again would reset its back-off, and make a failing read repeat at once."""
    if not PendingJob.objects.filter(kind=outbox.Job.READ_INSTALLATIONS, key=str(app_id)).exists():
        enqueue_read(app_id)


def enqueue_reads() -> None:
    for app_id in GitHubApp.objects.values_list("pk", flat=True):
        enqueue_read(app_id)


@transaction.atomic
def add_app(*, web_url: str, registration: AppRegistration, actor: User) -> GitHubApp:
    identity = {"web_url": web_url, "external_id": registration.external_id}
    app = GitHubApp.objects.filter(**identity).first() or GitHubApp(**identity)
    app.name, app.slug, app.owner = registration.name, registration.slug, registration.owner
    app.page_url = registration.page_url
    app.private_key, app.webhook_secret = registration.private_key, registration.webhook_secret
    app.save()
    audit.record("github_app.created", f"created the GitHub App {app.name}", actor=actor)
    return app


@transaction.atomic
def forget_app(*, app: GitHubApp, actor: User) -> None:
    """Its repositories keep their history and mode, for another App or a token."""
    for connection in _locked(app).installations.all():
        _change_state(connection, InstallationState.REMOVED)
        _withdraw_all_but(connection, [])
    app.installations.update(app=None)
    audit.record("github_app.removed", f"forgot the GitHub App {app.name}", actor=actor)
    app.delete()
    enqueue_reads()


@transaction.atomic
def record_installations(
    *, app: GitHubApp, installations: Sequence[Installation]
) -> list[Connection]:
    """Returns those that are active."""
    app = _locked(app)
    known = {each.installation_id: each for each in app.installations.all()}
    for installation in installations:
        connection = known.pop(installation.external_id, None) or _add(app, installation)
        connection.installation_account = installation.account
        connection.save(update_fields=["installation_account"])
        is_suspended = installation.is_suspended
        _change_state(
            connection, InstallationState.SUSPENDED if is_suspended else InstallationState.ACTIVE
        )
    for connection in known.values():
        _change_state(connection, InstallationState.REMOVED)
    return list(app.installations.filter(installation_state=InstallationState.ACTIVE))


@transaction.atomic
def record_repositories(
    *, app: GitHubApp, listed: Mapping[Connection, Sequence[RepositoryFacts]]
) -> None:
    """An installation that could not be listed is left out, and keeps what it has."""
    app = _locked(app)
    for connection, found in listed.items():
        for facts in found:
            _take(connection, facts)
    # Removals come after additions, so that a move between installations is not seen as one.
    gone = app.installations.filter(installation_state=InstallationState.REMOVED)
    withdrawn = sum(_withdraw_all_but(each, listed.get(each, [])) for each in (*listed, *gone))
    if withdrawn:
        # Another App may have them now.
        for other in GitHubApp.objects.filter(web_url=app.web_url).exclude(pk=app.pk):
            enqueue_read(other.pk)
    app.read_at = clock.now()
    app.save(update_fields=["read_at"])


@transaction.atomic
def readmit(*, repository: Repository, actor: User) -> None:
    """Undoes an admin's removal. It returns once GitHub confirms that the App has it."""
    repository = locks.repository(repository.pk)
    app_id = repository.connection.app_id
    if app_id is None or repository.removed_at is None:
        raise Refused(f"{repository.path} was not removed from a GitHub App.")
    repository.is_withdrawn = True
    repository.save(update_fields=["is_withdrawn"])
    summary = f"let the GitHub App add {repository.full_name} again"
    audit.record("repository.changed", summary, actor=actor, repository=repository)
    enqueue_read(app_id)


def _locked(app: GitHubApp) -> GitHubApp:
    fresh = GitHubApp.objects.select_for_update(no_key=True).filter(pk=app.pk).first()
    if fresh is None:
        raise Refused(f"The GitHub App {app.name} has been forgotten.")
    return fresh


def _add(app: GitHubApp, installation: Installation) -> Connection:
    audit.record("github_app.installed", f"{app.name} was installed on {installation.account}")
    return app.installations.create(
        kind=ForgeKind.GITHUB,
        web_url=app.web_url,
        host=urlsplit(app.web_url).netloc.lower(),
        installation_id=installation.external_id,
        encrypted_webhook_secret=app.encrypted_webhook_secret,
    )


def _change_state(connection: Connection, state: InstallationState) -> None:
    if connection.installation_state == state:
        return
    connection.installation_state, connection.installation_token = state, ""
    connection.save(update_fields=["installation_state", "encrypted_installation_token"])
    summary = f"the GitHub App's installation on {connection.installation_account} is now {state}"
    audit.record("github_app.changed", summary)
    if state is InstallationState.ACTIVE:
        for repository in connection.repositories.filter(removed_at=None):
            enqueue.everything(repository=repository)


def _take(connection: Connection, facts: RepositoryFacts) -> None:
    known = Repository.objects.filter(
        connection__kind=ForgeKind.GITHUB,
        connection__web_url=connection.web_url,
        external_id=facts.external_id,
    ).first()
    if known is None:
        repository = connection.repositories.create(
            external_id=facts.external_id,
            path=facts.path,
            default_branch=facts.default_branch,
            mode=Mode.OBSERVE,
            is_private=facts.is_private,
            is_restricted=facts.is_private,
        )
        _start(repository, f"the GitHub App added {repository.full_name} in observe mode")
        hooks.repository_added_by_app(repository)
        return
    repository = locks.repository(known.pk)
    repositories.follow_rename(repository, facts)
    repositories.follow_visibility(repository, facts)
    if _should_move(repository, connection):
        _move(repository, connection)


def _should_move(repository: Repository, connection: Connection) -> bool:
    held_by = repository.connection
    if held_by == connection:
        # What an admin removed stays removed.
        return repository.is_withdrawn
    if held_by.app_id in (None, connection.app_id):
        return True
    # If two Apps both have the repository, it must not flip between them.
    return repository.is_withdrawn


def _move(repository: Repository, connection: Connection) -> None:
    former = repository.connection
    if repository.removed_at and not repository.is_withdrawn:
        repository.mode = Mode.OBSERVE
    repository.connection, repository.removed_at, repository.is_withdrawn = connection, None, False
    repository.save(update_fields=["connection", "removed_at", "is_withdrawn", "mode"])
    repositories.forget_unused_token(former)
    _start(repository, f"the GitHub App took over {repository.full_name} in {repository.mode} mode")
    for pull in repository.pulls.filter(state=PullState.OPEN).select_related("revision__commit"):
        commit = pull.current.commit
        # A status pinned to the App counts only if the App posted it, so it is posted afresh.
        commit.status_state, commit.status_is_known = "", True
        commit.save(update_fields=["status_state", "status_is_known"])
        enqueue.status(commit, repository)


def _start(repository: Repository, summary: str) -> None:
    audit.record("repository.connected", summary, repository=repository)
    hooks.repository_connected(repository)
    enqueue.reevaluation(repository)
    enqueue.everything(repository=repository)


def _withdraw_all_but(connection: Connection, kept: Sequence[RepositoryFacts]) -> int:
    held = connection.repositories.filter(removed_at=None)
    lost = list(held.exclude(external_id__in=[facts.external_id for facts in kept]))
    for stale in lost:
        repository = locks.repository(stale.pk)
        repository.removed_at, repository.is_withdrawn = clock.now(), True
        repository.save(update_fields=["removed_at", "is_withdrawn"])
        repository.jobs.all().delete()
        summary = f"the GitHub App lost access to {repository.full_name}"
        audit.record("repository.removed", summary, repository=repository)
    return len(lost)
