"""Learning where a GitHub App is installed, testing it, and pinning it as the status's source."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from reviewhub.accounts.queries.setup import setup_check_of
from reviewhub.core.actions.errors import Refused
from reviewhub.core.adapters.errors import ForgeError, ForgeRefused, NotFound
from reviewhub.core.domain.forge_facts import GATE_CONTEXT, RepositoryFacts
from reviewhub.forges.actions import github_apps, setup_checks
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.github.app_forge import InstallationForge
from reviewhub.forges.adapters.github.setup import GitHubSetup
from reviewhub.forges.domain import CheckResult
from reviewhub.forges.jobs import forge_setup
from reviewhub.forges.jobs.forges import api_of, current_token, forge_of
from reviewhub.models import GitHubApp, PendingJob, Repository, User
from reviewhub.models.fields import UnreadableSecret

_PERMISSION = "Administration: read and write, from an admin of the repository"


def read_installations(job: PendingJob) -> None:
    app = GitHubApp.objects.filter(pk=int(job.key)).first()
    if app is None:
        return
    try:
        installations = api_of(app).installations()
        setup_checks.record_app_page(app=app, page_url=api_of(app).page_url())
    except (ForgeRefused, NotFound):
        raise ForgeRefused(
            f"GitHub does not accept the key of {app.name}. Check this server's clock. "
            "If the App or its key was deleted, forget it here and create another."
        ) from None
    listed, failures = {}, []
    for connection in github_apps.record_installations(app=app, installations=installations):
        try:
            with forge_of(connection) as forge:
                assert isinstance(forge, InstallationForge)
                listed[connection] = forge.repositories()
        except ForgeError as failure:
            failures.append(failure)
    github_apps.record_repositories(app=app, listed=listed)
    if failures:
        raise failures[0]


def check_again(*, repository: Repository) -> bool:
    """Whether the status is required with the App as its source."""
    if forge_setup.check_again(repository=repository).is_required is not CheckResult.YES:
        return False
    with _opened(repository) as (setup, facts, app_id):
        return setup.is_gate_pinned(facts, app_id)


def pin_gate(*, repository: Repository, admin_token: str, actor: User) -> None:
    """The App may not change protection, so `admin_token` does. It is not kept."""
    if not repository.is_enforced:
        raise Refused(f"{repository.path} is not enforced, so nothing is written to its forge.")
    if check_again(repository=repository):
        return
    # A required status that never comes would hold every merge.
    if any(check.is_fatal for check in setup_check_of(repository).permission_checks):
        raise Refused("The App lacks a permission, so merges would hang. Grant it on GitHub.")
    if plan_limit := setup_check_of(repository).plan_limit:
        raise Refused(plan_limit)
    needed = f"This takes a token with {_PERMISSION}."
    if not admin_token:
        raise Refused(f"The App may not change a repository's settings. {needed}")
    with _opened(repository, admin_token) as (setup, facts, app_id):
        try:
            setup.pin_gate(facts, app_id)
        except (ForgeRefused, NotFound) as error:
            raise Refused(f"{needed} {error}") from None
        if not setup.is_gate_pinned(facts, app_id):
            raise Refused("GitHub took the change, but does not show the App as the source.")
    setup_checks.record_setup_check(
        repository=repository,
        setup_check=replace(setup_check_of(repository), is_required=CheckResult.YES),
        change=f"made {GATE_CONTEXT} required from the App on {facts.default_branch}",
        actor=actor,
    )


@contextmanager
def _opened(
    repository: Repository, token: str = ""
) -> Iterator[tuple[GitHubSetup, RepositoryFacts, int]]:
    connection = repository.connection
    if repository.removed_at or connection.app is None:
        raise Refused(f"{repository.path} has been removed. Connect it again first.")
    try:
        with forge_of(connection) as forge:
            # By id, so that we never change another repository that has taken the name.
            facts = forge.repository(repository.external_id)
        access = Access(connection.web_url, token or current_token(connection))
        with closing(GitHubSetup(access)) as setup:
            yield setup, facts, connection.app.external_id
    except (ForgeError, UnreadableSecret) as error:
        raise Refused(str(error)) from None
