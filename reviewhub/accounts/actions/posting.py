"""Setting up posting in reviewers' names, and each reviewer's grant."""

from datetime import timedelta

from django.db import transaction

from reviewhub.accounts.domain.posting import GrantedTokens
from reviewhub.accounts.domain.sign_in import Profile
from reviewhub.accounts.queries import posting
from reviewhub.config import clock
from reviewhub.core.actions import audit
from reviewhub.core.actions.errors import Refused
from reviewhub.models import Connection, PostingApp, PostingGrant, User


@transaction.atomic
def save_app(*, forge: Connection, client_id: str, secret: str, actor: User) -> None:
    """An empty `secret` keeps the stored one."""
    app = posting.app_on(forge.host) or PostingApp(host=forge.host)
    if not secret and app.client_id != client_id:
        raise Refused(f"Give the client secret that {forge.host} showed you.")
    if app.pk and app.client_id != client_id:
        app.grants.all().delete()
    app.kind, app.url, app.client_id = forge.kind, forge.web_url, client_id
    if secret:
        app.secret = secret
    app.save()
    audit.record("posting.set_up", f"set up posting as reviewers on {app.host}", actor=actor)


@transaction.atomic
def remove_app(*, host: str, actor: User) -> None:
    deleted, _ = PostingApp.objects.filter(host=host).delete()
    if deleted:
        audit.record("posting.removed", f"ended posting as reviewers on {host}", actor=actor)


@transaction.atomic
def grant(*, user: User, app: PostingApp, profile: Profile, tokens: GrantedTokens) -> None:
    # Locked, so that a grant cannot slip in behind a deactivation.
    if not User.objects.select_for_update(no_key=True).get(pk=user.pk).is_active:
        raise Refused("Your account is deactivated.")
    # A login can pass to someone else, so an id that is known must match too.
    others = user.linked_accounts.filter(issuer=app.host).exclude(subject=profile.subject)
    if others.exists() or not posting.is_own_login(user, app.host, profile.login):
        raise Refused(
            f"{profile.login} on {app.host} is not linked to your account. "
            "Sign in there as yourself, or ask an admin to link that login."
        )
    app.grants.filter(user=user).delete()
    _with_tokens(PostingGrant(app=app, user=user, login=profile.login.lower()), tokens).save()
    audit.record("posting.allowed", f"allowed posting in their name on {app.host}", actor=user)


def store_refreshed(*, grant: PostingGrant, tokens: GrantedTokens) -> None:
    """An update and not a save, which would bring back a grant that was revoked meanwhile."""
    _with_tokens(grant, tokens)
    PostingGrant.objects.filter(pk=grant.pk).update(
        encrypted_token=grant.encrypted_token,
        encrypted_refresh_token=grant.encrypted_refresh_token,
        expires_at=grant.expires_at,
    )


@transaction.atomic
def end_grant(*, grant: PostingGrant, actor: User | None) -> None:
    """With no `actor`, its token has stopped working."""
    deleted, _ = PostingGrant.objects.filter(pk=grant.pk).delete()
    if deleted:
        summary = f"{'revoked' if actor else 'lost'} posting in their name on {grant.app.host}"
        audit.record("posting.ended", summary, actor=grant.user)


def _with_tokens(grant: PostingGrant, tokens: GrantedTokens) -> PostingGrant:
    grant.token = tokens.access_token
    if tokens.refresh_token:
        grant.refresh_token = tokens.refresh_token
    lasts = timedelta(seconds=tokens.expires_in) if tokens.expires_in else None
    grant.expires_at = clock.now() + lasts if lasts else None
    return grant
