"""Deciding whether a provider's user may sign in, and to which account."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count

from django.db import IntegrityError, transaction

from reviewhub.accounts.actions import invitations, people
from reviewhub.accounts.domain.sign_in import Profile
from reviewhub.accounts.queries.setup import open_invitations
from reviewhub.accounts.queries.sign_in import hosts_meaning
from reviewhub.core.actions import audit
from reviewhub.core.actions.errors import Refused
from reviewhub.models import ForgeIdentity, Invitation, LinkedAccount, Role, SignInProvider, User


def admit(*, provider: SignInProvider, profile: Profile, invitation_digest: str = "") -> User:
    """A known person leaves an invitation link unused."""
    with _one_at_a_time(provider, profile):
        if linked := _linked(provider, profile):
            return _returning(linked, provider, profile)
        if user := _named_by_an_admin(provider, profile):
            _link(_active(user), provider, profile)
        elif invitation := _invitation(provider, profile, invitation_digest):
            user = invitations.accept(
                digest=invitation.digest, username=_free_username(profile), password=None
            )
            _welcome(user, provider, profile, needs_membership=False)
        elif profile.member_of:
            user = people.add_user(
                username=_free_username(profile), role=Role.REVIEWER, password=None
            )
            _welcome(user, provider, profile, needs_membership=True)
        else:
            nor = ", and is in no organisation or group that may join" if provider.groups else ""
            raise Refused(
                f"{profile.login} on {provider.name} has not been invited{nor}. Ask an admin for "
                "an invitation. If you have an account, sign in with its password and link "
                f"{provider.name} under Ways to sign in."
            )
        return user


def link(*, user: User, provider: SignInProvider, profile: Profile) -> None:
    with _one_at_a_time(provider, profile):
        linked = _linked(provider, profile)
        named = _named_by_an_admin(provider, profile)
        if (linked.user if linked else named or user) != user:
            raise Refused(
                f"{profile.login} on {provider.name} belongs to another account here. "
                "Ask an admin to unlink it there first."
            )
        if linked:
            return
        if other := user.linked_accounts.filter(issuer=provider.issuer).first():
            raise Refused(f"You are already linked to {other}. Ask an admin to unlink that first.")
        # Otherwise a member could keep access after leaving the group.
        by_membership = user.linked_accounts.filter(needs_membership=True).exists()
        if by_membership and not profile.member_of:
            raise Refused(
                f"You joined as a member of a group, and {profile.login} on {provider.name} is in "
                "none that may join. Ask an admin to link that login to your account."
            )
        _link(user, provider, profile, needs_membership=by_membership)


@contextmanager
def _one_at_a_time(provider: SignInProvider, profile: Profile) -> Iterator[None]:
    if not all(
        0 < len(each) <= 255 and each.isprintable() for each in (profile.subject, profile.login)
    ):
        raise Refused(f"{provider.name} sent an id or a name that cannot be used. Tell an admin.")
    try:
        with transaction.atomic():
            SignInProvider.objects.select_for_update().filter(pk=provider.pk).first()
            yield
    except IntegrityError:
        raise Refused("That account was changed just now. Try again.") from None


def _linked(provider: SignInProvider, profile: Profile) -> LinkedAccount | None:
    return LinkedAccount.objects.filter(issuer=provider.issuer, subject=profile.subject).first()


def _returning(linked: LinkedAccount, provider: SignInProvider, profile: Profile) -> User:
    user = _active(linked.user)
    if linked.needs_membership and not profile.member_of:
        raise Refused(
            f"{profile.login} on {provider.name} is no longer in an organisation or group that "
            "may sign in. Ask to be added to it again, or ask an admin of this ReviewHub."
        )
    if linked.login != profile.login:
        audit.record("user.renamed", f"was {linked}, and is now {profile.login}", actor=user)
        linked.login = profile.login
        linked.save(update_fields=["login"])
    _note_login(user, provider, profile)
    return user


def _active(user: User) -> User:
    if not user.is_active:
        raise Refused("This account is deactivated. Ask an admin to activate it again.")
    return user


def _named_by_an_admin(provider: SignInProvider, profile: Profile) -> User | None:
    """Matches by login only before the account's first sign-in. After that, the id is used."""
    if not provider.is_forge:
        return None
    named = ForgeIdentity.objects.filter(
        login=profile.login.lower(), host__in=hosts_meaning(provider.issuer), from_sign_in=False
    )
    identity = named.exclude(user__linked_accounts__issuer=provider.issuer).first()
    return identity.user if identity else None


def _invitation(provider: SignInProvider, profile: Profile, digest: str) -> Invitation | None:
    login = profile.login.lower()
    if not digest:
        by_login = open_invitations().filter(
            forge_login=login, forge_host__in=hosts_meaning(provider.issuer)
        )
        return by_login.first() if provider.is_forge else None
    invitation = invitations.usable(digest)
    is_about_this_forge = provider.is_forge and invitation.forge_host in ("", provider.issuer)
    if is_about_this_forge and invitation.forge_login not in ("", login):
        raise Refused(
            f"This invitation is for {invitation.forge_login}, but {provider.name} knows you as "
            f"{profile.login}. Switch accounts there and open the link again, or ask an admin."
        )
    return invitation


def _free_username(profile: Profile) -> str:
    stem = User.normalize_username(profile.login).partition("@")[0]
    stem = re.sub(r"[^\w.+-]+", "-", stem)[:140] or "reviewer"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())


def _welcome(
    user: User, provider: SignInProvider, profile: Profile, *, needs_membership: bool
) -> None:
    with suppress(Refused):
        user.email = people.checked_email(profile.email)
        user.save(update_fields=["email"])
    _link(user, provider, profile, needs_membership=needs_membership)


def _link(
    user: User, provider: SignInProvider, profile: Profile, *, needs_membership: bool = False
) -> None:
    linked = user.linked_accounts.create(
        issuer=provider.issuer,
        subject=profile.subject,
        login=profile.login,
        needs_membership=needs_membership,
    )
    why = f", as a member of {profile.member_of}" if needs_membership else ""
    audit.record("user.linked", f"signed in as {linked} for the first time{why}", actor=user)
    _note_login(user, provider, profile)


def _note_login(user: User, provider: SignInProvider, profile: Profile) -> None:
    """A former login stays until someone else has it, since older pulls still carry it."""
    if not provider.is_forge:
        return
    login, host = profile.login.lower(), provider.issuer
    held = ForgeIdentity.objects.filter(host=host, login=login).first()
    if held and held.user == user:
        return
    if held:
        summary = f"now has the login {held}, which {held.user.username} had"
        audit.record("user.unlinked", summary, actor=user)
        held.delete()
        people.reevaluate_where_signed(held.user)
    if not user.identities.filter(host="", login=login).exists():
        user.identities.create(host=host, login=login, from_sign_in=True)
        people.reevaluate_where_signed(user)
