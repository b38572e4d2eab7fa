"""Creating, revoking and accepting invitations."""

import secrets
from datetime import timedelta

from django.db import transaction

from reviewhub.accounts.actions import people
from reviewhub.accounts.queries.setup import open_invitations
from reviewhub.accounts.queries.sign_in import digest_of
from reviewhub.config import clock
from reviewhub.core.actions import audit
from reviewhub.core.actions.errors import Refused
from reviewhub.models import ForgeIdentity, Invitation, Role, User

LIFETIME = timedelta(days=7)


class DeadLink(Refused):
    """The link can never work again. The message says what to do instead."""


@transaction.atomic
def invite(*, role: Role, forge_login: str, forge_host: str = "", actor: User) -> str:
    """Returns the link's secret, of which only a hash is kept."""
    login = people.checked_login(forge_login)
    same_login = ForgeIdentity.objects.filter(login=login).select_related("user")
    overlapping = same_login.filter(host__in=("", forge_host)) if forge_host else same_login
    if taken := overlapping.first():
        raise Refused(f"{taken} is already linked to {taken.user.username}.")
    if login and open_invitations().filter(forge_login=login).exists():
        raise Refused(f"{login} already has an invitation. Revoke it to make another.")
    secret = secrets.token_urlsafe(32)
    invitation = Invitation.objects.create(
        digest=digest_of(secret),
        role=role,
        forge_login=login,
        forge_host=forge_host if login else "",
        invited_by=actor,
        expires_at=clock.now() + LIFETIME,
    )
    audit.record("invitation.made", f"made {_named(invitation)}", actor=actor)
    return secret


@transaction.atomic
def revoke(*, invitation: Invitation, actor: User) -> None:
    invitation = Invitation.objects.select_for_update().get(pk=invitation.pk)
    if invitation.used_at:
        raise Refused("That invitation has been used. Deactivate the account instead.")
    if not invitation.revoked_at:
        invitation.revoked_at = clock.now()
        invitation.save(update_fields=["revoked_at"])
        audit.record("invitation.revoked", f"revoked {_named(invitation)}", actor=actor)


@transaction.atomic
def accept(*, digest: str, username: str, password: str | None) -> User:
    # Locked first, so that of two people with one link, the second finds it used.
    Invitation.objects.select_for_update().filter(digest=digest).first()
    invitation = usable(digest)
    user = people.add_user(
        username=username,
        password=password,
        role=Role(invitation.role),
        forge_login=invitation.forge_login,
        forge_host=invitation.forge_host,
        actor=invitation.invited_by,
    )
    invitation.used_at = clock.now()
    invitation.save(update_fields=["used_at"])
    audit.record("invitation.accepted", f"accepted {_named(invitation)}", actor=user)
    return user


def usable(digest: str) -> Invitation:
    if invitation := open_invitations().filter(digest=digest).first():
        return invitation
    dead = Invitation.objects.filter(digest=digest, is_setup=False).first()
    if dead is None:
        cause = "This invitation is not known. Open the whole link again, or ask"
    elif dead.used_at:
        cause = "This invitation has been used. If that was you, sign in. If not, ask"
    elif dead.expires_at <= clock.now():
        cause = "This invitation has expired. Ask"
    else:
        cause = "This invitation was withdrawn. Ask"
    raise DeadLink(f"{cause} an admin for a new one.")


def _named(invitation: Invitation) -> str:
    whom = f" for {invitation.forge_login}" if invitation.forge_login else ""
    return f"invitation {invitation.pk}{whom}, as {invitation.role}"
