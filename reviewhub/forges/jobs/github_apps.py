"""Learning from GitHub's API where an App is installed, and on which repositories."""

from reviewhub.core.adapters.errors import ForgeError, ForgeRefused, NotFound
from reviewhub.forges.actions import github_apps, setup_checks
from reviewhub.forges.adapters.github.app_forge import InstallationForge
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.forges.jobs.installation_tokens import api_of
from reviewhub.models import Work
from reviewhub.models.github_apps import GitHubApp


def read_installations(job: Work) -> None:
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
