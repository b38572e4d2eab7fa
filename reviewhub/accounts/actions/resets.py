"""Letting someone back in who has lost their password or their second factor."""

import secrets
from datetime import timedelta

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.db import transaction
from django.urls import reverse

from reviewhub.accounts.actions import people
from reviewhub.accounts.actions.invitations import DeadLink
from reviewhub.accounts.queries.sign_in import digest_of
from reviewhub.config import clock
from reviewhub.core.actions import audit
from reviewhub.core.actions.errors import Refused
from reviewhub.models import User
from reviewhub.models.people import PasswordReset

LINK_LIFETIME = timedelta(hours=24)


@transaction.atomic
def make_link(*, user: User, actor: User | None) -> str:
    """Any earlier link stops working. The password works until this one is used."""
    user = _locked(user.pk)
    if not user.is_active:
        raise Refused(f"{user.username} is deactivated. Reactivate the account first.")
    secret = secrets.token_urlsafe(32)
    terms = {
        "digest": digest_of(secret),
        "session_hash": user.get_session_auth_hash(),
        "expires_at": clock.now() + LINK_LIFETIME,
    }
    PasswordReset.objects.update_or_create(user=user, defaults=terms)
    audit.record("user.reset_link_made", f"made a reset link for {user.username}", actor=actor)
    return f"{settings.BASE_URL}{reverse('reset_password')}?key={secret}"


def owner_of_link(digest: str) -> User:
    link = PasswordReset.objects.filter(digest=digest).select_related("user").first()
    if link is None or link.session_hash != link.user.get_session_auth_hash():
        raise DeadLink("This reset link has been used or replaced. Ask an admin for a new one.")
    if link.expires_at <= clock.now():
        raise DeadLink("This reset link has expired. Ask an admin for a new one.")
    return link.user


@transaction.atomic
def reset_password(*, digest: str, password: str) -> User:
    # Read again under the lock, so that of two people with one link, the second finds it used.
    _locked(owner_of_link(digest).pk)
    user = owner_of_link(digest)
    people.set_password(user=user, password=password, actor=user)
    user.password_reset.delete()
    return user


@transaction.atomic
def reset_second_factor(*, user: User, actor: User | None) -> User:
    """Also ends the account's sessions, since a lost phone may hold one."""
    user = _locked(user.pk)
    deleted, _ = Authenticator.objects.filter(user=user).delete()
    if not deleted:
        raise Refused(f"{user.username} has no second factor.")
    open_link = PasswordReset.objects.filter(user=user, session_hash=user.get_session_auth_hash())
    user.session_version += 1
    user.save(update_fields=["session_version"])
    # Someone who has lost both needs both resets, in either order.
    open_link.update(session_hash=user.get_session_auth_hash())
    people.clear_second_factor_lock(user)
    summary = f"reset the second factor of {user.username}"
    audit.record("user.second_factor_reset", summary, actor=actor)
    return user


def _locked(user_id: int) -> User:
    return User.objects.select_for_update(no_key=True).get(pk=user_id)
