"""Making and revoking API tokens."""

import secrets

from django.db import transaction

from reviewhub.accounts.queries.sign_in import digest_of
from reviewhub.config import clock
from reviewhub.core.actions import audit
from reviewhub.core.actions.errors import Refused, cleaned
from reviewhub.models import ApiToken, Repository, Scope, User

# Lets secret scanners, and people, tell what a leaked one is.
PREFIX = "rh_"


@transaction.atomic
def add_token(
    *,
    name: str,
    scope: Scope,
    repository: Repository | None,
    reaches_all: bool = False,
    actor: User | None = None,
) -> str:
    """Returns the secret, of which only a hash is kept."""
    name = " ".join(cleaned(name, name="The name", limit=100, if_empty="Give it a name.").split())
    if scope == Scope.METRICS and (repository or reaches_all):
        raise Refused("A metrics token reads no repository, so it cannot be given any.")
    if repository and reaches_all:
        raise Refused("Give the token one repository or all of them, not both.")
    secret = PREFIX + secrets.token_urlsafe(32)
    token = ApiToken.objects.create(
        name=name,
        scope=scope,
        repository=repository,
        reaches_all=reaches_all,
        digest=digest_of(secret),
    )
    summary = f"made the {scope} token {name} for {token.reach}"
    audit.record("token.added", summary, actor=actor, repository=repository)
    return secret


@transaction.atomic
def confirm_reach(*, token: ApiToken, reaches_all: bool, actor: User) -> None:
    """Can be confirmed only once, so a stale page cannot widen a token that was since narrowed."""
    unconfirmed = ApiToken.objects.filter(pk=token.pk, is_reach_confirmed=False)
    if not unconfirmed.update(reaches_all=reaches_all, is_reach_confirmed=True):
        raise Refused(f"What {token.name} may read has been confirmed already.")
    token.refresh_from_db()
    summary = f"confirmed the token {token.name} for {token.reach}"
    audit.record("token.confirmed", summary, actor=actor)


@transaction.atomic
def revoke_token(*, token: ApiToken, actor: User | None = None) -> None:
    if ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=clock.now()):
        summary = f"revoked the token {token.name}"
        audit.record("token.revoked", summary, actor=actor, repository=token.repository)
