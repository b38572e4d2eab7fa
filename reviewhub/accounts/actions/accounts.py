"""What an admin changes about an account."""

from allauth.core import ratelimit
from django.db import transaction
from django.db.models import F

from reviewhub.accounts.actions import people
from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries.repositories import connected
from reviewhub.models import ForgeIdentity, Invitation, Role, User
from reviewhub.models.sign_in import LinkedAccount


@transaction.atomic
def change_account(*, user: User, role: Role, email: str, actor: User) -> None:
    email = people.checked_email(email)
    _refuse_if_anonymised(user)
    if role is not Role.ADMIN:
        _keep_an_admin_besides(user)
    user = User.objects.select_for_update(no_key=True).get(pk=user.pk)
    changes = []
    if role != user.role:
        changes.append(f"role from {user.role} to {role}")
    if email != user.email:
        changes.append(f"email address to {email or 'none'}")
    if changes:
        User.objects.filter(pk=user.pk).update(role=role, email=email)
        summary = f"changed {user.username}'s {' and '.join(changes)}"
        audit.record("user.changed", summary, actor=actor)


@transaction.atomic
def set_password(*, user: User, password: str, actor: User) -> None:
    """Ends the account's sessions, which are tied to its password."""
    _refuse_if_anonymised(user)
    people.use_password(user, password, is_checked=True)
    user.save(update_fields=["password"])
    clear_second_factor_lock(user)
    audit.record("user.password_set", f"set a new password for {user.username}", actor=actor)


@transaction.atomic
def deactivate(*, user: User, actor: User | None) -> None:
    _keep_an_admin_besides(user)
    if _set_active(user, False):
        audit.record("user.deactivated", f"deactivated {user.username}", actor=actor)


@transaction.atomic
def reactivate(*, user: User, actor: User | None) -> None:
    _refuse_if_anonymised(user)
    if _set_active(user, True):
        audit.record("user.reactivated", f"reactivated {user.username}", actor=actor)


@transaction.atomic
def link_login(*, user: User, login: str, host: str, actor: User) -> None:
    """An empty `host` means every forge."""
    if not (login := people.checked_login(login)):
        raise Refused("Give their forge login.")
    _refuse_if_anonymised(user)
    identity = people.add_identity(user, login=login, host=host)
    audit.record("user.linked", f"linked {user.username} to {identity}", actor=actor)
    owe_judging_where_signed(user)


@transaction.atomic
def unlink_login(*, identity: ForgeIdentity, actor: User) -> None:
    deleted, _ = identity.delete()
    if deleted:
        # Or the next sign-in would bring the login back.
        linked = identity.user.linked_accounts.filter(login__iexact=identity.login)
        on_forges = linked.exclude(issuer__contains="://")
        (on_forges.filter(issuer=identity.host) if identity.host else on_forges).delete()
        summary = f"unlinked {identity.user.username} from {identity}"
        audit.record("user.unlinked", summary, actor=actor)
        owe_judging_where_signed(identity.user)


@transaction.atomic
def unlink_account(*, linked: LinkedAccount, actor: User) -> None:
    """Also forgets the logins that it brought."""
    deleted, _ = linked.delete()
    if deleted:
        linked.user.identities.filter(host=linked.issuer, from_sign_in=True).delete()
        summary = f"stopped {linked.user.username} signing in as {linked}"
        audit.record("user.unlinked", summary, actor=actor)
        owe_judging_where_signed(linked.user)


def clear_second_factor_lock(user: User) -> None:
    """Counts of wrong passwords need no clearing: they are kept by the password's hash."""
    ratelimit.clear(None, action="login_failed", key=f"mfa-auth-user-{user.pk}")


def _set_active(user: User, is_active: bool) -> bool:
    """Either way, the sessions and links that the account had are ended for good."""
    changed = User.objects.filter(pk=user.pk, is_active=not is_active).update(
        is_active=is_active, session_version=F("session_version") + 1
    )
    if changed:
        made = Invitation.objects.filter(invited_by=user, used_at=None, revoked_at=None)
        made.update(revoked_at=clock.now())
    return bool(changed)


def _refuse_if_anonymised(user: User) -> None:
    if User.objects.filter(pk=user.pk, anonymised_at__isnull=False).exists():
        raise Refused("An anonymised account cannot be changed. Add a new one.")


def _keep_an_admin_besides(user: User) -> None:
    # Locked, or two admins could each remove the other at once.
    admins = User.objects.select_for_update(no_key=True).filter(role=Role.ADMIN, is_active=True)
    if list(admins.order_by("pk")) == [user]:
        raise Refused(f"{user.username} is the last active admin. Make someone else one first.")


def owe_judging_where_signed(user: User) -> None:
    """Whether a sign-off is independent turns on who its signer is on the forge."""
    signed = connected().filter(pulls__state=PullState.OPEN, pulls__human_checks__reviewer=user)
    for repository in signed.distinct():
        enqueue.reevaluation(repository)
