"""Keeping a reviewer's token for posting fresh."""

from datetime import timedelta

from reviewhub.accounts.actions import posting
from reviewhub.accounts.domain.sign_in import ProviderKind
from reviewhub.config import clock
from reviewhub.models import PostingGrant

# Longer than a job can last.
MARGIN = timedelta(minutes=6)


def fresh_token(grant: PostingGrant) -> str:
    """A refresh token works once, so only one job may call this for a grant at a time."""
    if grant.expires_at and grant.expires_at - clock.now() < MARGIN:
        from reviewhub.accounts.adapters import handshake

        app = grant.app
        tokens = handshake.refresh(
            ProviderKind(app.kind),
            app.url,
            client_id=app.client_id,
            secret=app.secret,
            refresh_token=grant.refresh_token,
        )
        posting.store_refreshed(grant=grant, tokens=tokens)
    return grant.token
