"""An installation's token, kept in the database so that every process shares it."""

from reviewhub.forges.domain.github_apps import InstallationToken
from reviewhub.models import Connection


def keep_token(*, connection: Connection, token: InstallationToken) -> None:
    """Two processes may mint at once. Both tokens work, so either may be the one kept."""
    connection.installation_token = token.text
    connection.installation_token_expires_at = token.expires_at
    connection.save(update_fields=["sealed_installation_token", "installation_token_expires_at"])
