"""Adding accounts, and what an admin changes about one."""

from allauth.core import ratelimit
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError, transaction
from django.db.models import F

from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue
from reviewhub.core.actions.errors import Refused, cleaned
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries.repositories import connected
from reviewhub.models import ForgeIdentity, Invitation, LinkedAccount, Role, User


@transaction.atomic
def add_user(
    *,
    username: str,
    role: Role,
    password: str | None,
    email: str = "",
    forge_login: str = "",
    forge_host: str = "",
    check_password: bool = True,
    actor: User | None = None,
) -> User:
    """Without `check_password`, any password but an empty one will do. None is for no password."""
    username = cleaned(
        User.normalize_username(username), name="The username", limit=150, if_empty="Give a name."
    )
    user = User(username=username, role=role, email=checked_email(email))
    try:
        user.clean_fields(exclude=["password", "role"])
    except ValidationError:
        raise Refused("A username may hold only letters, digits and @ . + - _") from None
    if password is None:
        user.set_unusable_password()
    else:
        use_password(user, password, is_checked=check_password)
    try:
        user.save()
    except IntegrityError:
        raise Refused(f"An account named {username} already exists.") from None
    summary = f"added the account {username} as {role}"
    if login := checked_login(forge_login):
        add_identity(user, login=login, host=forge_host)
        summary += f", with the forge login {login}"
    audit.record("user.added", summary, actor=actor)
    return user


def add_identity(user: User, *, login: str, host: str) -> ForgeIdentity:
    """An empty `host` means every forge, so it overlaps with each of them."""
    same_login = ForgeIdentity.objects.filter(login=login)
    overlapping = same_login.filter(host__in=("", host)) if host else same_login
    if taken := overlapping.select_related("user").first():
        raise Refused(f"{taken} is already linked to {taken.user.username}.")
    try:
        return user.identities.create(login=login, host=host)
    except IntegrityError:
        raise Refused(f"Someone else linked {login} just now.") from None


def checked_email(email: str) -> str:
    email = cleaned(email, name="The email address", limit=254).lower()
    try:
        if email:
            validate_email(email)
    except ValidationError:
        raise Refused(f"{email!r} is not an email address.") from None
    return email


def checked_login(login: str) -> str:
    login = cleaned(login.lower(), name="The forge login", limit=255).removeprefix("@")
    if " " in login or not login.isprintable():
        raise Refused("A forge login is one word: the name in the address of a person's profile.")
    return login


def use_password(user: User, password: str, *, is_checked: bool) -> None:
    if not password.strip():
        raise Refused("The password is empty.")
    if is_checked:
        try:
            validate_password(password, user)
        except ValidationError as error:
            raise Refused(" ".join(error.messages)) from None
    user.set_password(password)


@transaction.atomic
def change_account(*, user: User, role: Role, email: str, actor: User) -> None:
    email = checked_email(email)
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
    use_password(user, password, is_checked=True)
    user.save(update_fields=["password"])
    clear_second_factor_lock(user)
    audit.record("user.password_set", f"set a new password for {user.username}", actor=actor)


@transaction.atomic
def deactivate(*, user: User, actor: User | None) -> None:
    _keep_an_admin_besides(user)
    if _set_active(user, False):
        audit.record("user.deactivated", f"deactivated {user.username}", actor=actor)
        enqueue.naming()


@transaction.atomic
def reactivate(*, user: User, actor: User | None) -> None:
    _refuse_if_anonymised(user)
    if _set_active(user, True):
        audit.record("user.reactivated", f"reactivated {user.username}", actor=actor)


@transaction.atomic
def link_login(*, user: User, login: str, host: str, actor: User) -> None:
    """An empty `host` means every forge."""
    if not (login := checked_login(login)):
        raise Refused("Give their forge login.")
    _refuse_if_anonymised(user)
    identity = add_identity(user, login=login, host=host)
    audit.record("user.linked", f"linked {user.username} to {identity}", actor=actor)
    reevaluate_where_signed(user)


@transaction.atomic
def unlink_login(*, identity: ForgeIdentity, actor: User) -> None:
    deleted, _ = identity.delete()
    if deleted:
        # Otherwise the next sign-in would add the login again.
        linked = identity.user.linked_accounts.filter(login__iexact=identity.login)
        on_forges = linked.exclude(issuer__contains="://")
        (on_forges.filter(issuer=identity.host) if identity.host else on_forges).delete()
        grants = identity.user.posting_grants.filter(login=identity.login)
        (grants.filter(app__host=identity.host) if identity.host else grants).delete()
        summary = f"unlinked {identity.user.username} from {identity}"
        audit.record("user.unlinked", summary, actor=actor)
        reevaluate_where_signed(identity.user)


@transaction.atomic
def unlink_account(*, linked: LinkedAccount, actor: User) -> None:
    """Also forgets the logins that it brought."""
    deleted, _ = linked.delete()
    if deleted:
        linked.user.identities.filter(host=linked.issuer, from_sign_in=True).delete()
        linked.user.posting_grants.filter(app__host=linked.issuer).delete()
        summary = f"stopped {linked.user.username} signing in as {linked}"
        audit.record("user.unlinked", summary, actor=actor)
        reevaluate_where_signed(linked.user)


def clear_second_factor_lock(user: User) -> None:
    """Counts of wrong passwords need no clearing: they are kept by the password's hash."""
    ratelimit.clear(None, action="login_failed", key=f"mfa-auth-user-{user.pk}")


def reevaluate_where_signed(user: User) -> None:
    """Whether a sign-off is independent depends on its signer's forge login."""
    signed = connected().filter(pulls__state=PullState.OPEN, pulls__human_checks__reviewer=user)
    for repository in signed.distinct():
        enqueue.reevaluation(repository)


def _set_active(user: User, is_active: bool) -> bool:
    """Both deactivating and reactivating invalidate the account's sessions, links and grants."""
    changed = User.objects.filter(pk=user.pk, is_active=not is_active).update(
        is_active=is_active, session_version=F("session_version") + 1
    )
    if changed:
        made = Invitation.objects.filter(invited_by=user, used_at=None, revoked_at=None)
        made.update(revoked_at=clock.now())
        user.posting_grants.all().delete()
    return bool(changed)


def _refuse_if_anonymised(user: User) -> None:
    if User.objects.filter(pk=user.pk, anonymised_at__isnull=False).exists():
        raise Refused("An anonymised account cannot be changed. Add a new one.")


def _keep_an_admin_besides(user: User) -> None:
    # Locked, or two admins could each remove the other at once.
    admins = User.objects.select_for_update(no_key=True).filter(role=Role.ADMIN, is_active=True)
    if list(admins.order_by("pk")) == [user]:
        raise Refused(f"{user.username} is the last active admin. Make someone else one first.")
