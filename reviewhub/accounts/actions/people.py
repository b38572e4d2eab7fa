"""Adding accounts."""

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError, transaction

from reviewhub.core.actions import audit
from reviewhub.core.actions.errors import Refused
from reviewhub.core.actions.text import cleaned
from reviewhub.models import ForgeIdentity, Role, User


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
