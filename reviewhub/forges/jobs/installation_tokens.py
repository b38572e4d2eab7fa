"""The token of a GitHub App's installation, minted when the shared one will not do."""

from contextlib import suppress
from datetime import timedelta

from reviewhub.config import clock
from reviewhub.core.actions import work
from reviewhub.core.adapters.errors import ForgeRefused, ForgeUnavailable, NotFound
from reviewhub.forges.actions import github_apps, installation_tokens
from reviewhub.forges.adapters.github.app import AppApi
from reviewhub.models import Connection
from reviewhub.models.fields import UnreadableSecret
from reviewhub.models.github_apps import GitHubApp, InstallationState

# A token has to outlast the job that takes it.
RENEW_BEFORE = timedelta(seconds=work.LONGEST_JOB_SECONDS)


def api_of(app: GitHubApp) -> AppApi:
    return AppApi(app.web_url, app.external_id, app.private_key)


def token_of(stale: Connection, refused: str = "") -> str:
    """Never `refused`. Failures are ForgeUnavailable, so that no job gives its work up."""
    connection = Connection.objects.select_related("app").get(pk=stale.pk)
    app, installation_id = connection.app, connection.installation_id
    name = f"The GitHub App's installation on {connection.installation_account}"
    state = connection.installation_state
    if app is None or installation_id is None or state != InstallationState.ACTIVE:
        raise ForgeUnavailable(f"{name} is {state}. Work goes on once it is restored on GitHub.")
    expires_at = connection.installation_token_expires_at
    if expires_at and expires_at - clock.now() > RENEW_BEFORE:
        with suppress(UnreadableSecret):
            if (kept := connection.installation_token) not in ("", refused):
                return kept
    try:
        token = api_of(app).mint(installation_id)
    except (ForgeRefused, NotFound) as error:
        # It may be suspended or removed, which the list of installations will tell.
        github_apps.owe_read_unless_owed(app.pk)
        raise ForgeUnavailable(f"{name} got no token. {error}") from None
    installation_tokens.keep_token(connection=connection, token=token)
    return token.text
