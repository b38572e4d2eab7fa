"""Anonymising an account. Its rows stay under a pseudonym, so no figure moves."""

from itertools import count

from allauth.mfa.models import Authenticator
from django.db import transaction

from reviewhub.accounts.actions import accounts, renaming
from reviewhub.accounts.domain.pseudonyms import Renaming
from reviewhub.config import clock
from reviewhub.core.actions import audit, hooks, locks
from reviewhub.core.actions.errors import Refused
from reviewhub.models import ChatChannel, ForgeIdentity, Invitation, Pull, Repository, User


@transaction.atomic
def anonymise(*, user: User, actor: User | None) -> User:
    accounts.deactivate(user=user, actor=actor)
    # A verdict reached meanwhile would be written with the old name.
    ids = Repository.objects.order_by("pk").values_list("pk", flat=True)
    repositories = [locks.repository(pk) for pk in ids]
    user = User.objects.select_for_update(no_key=True).get(pk=user.pk)
    if user.anonymised_at:
        raise Refused(f"{user.username} is already anonymised.")
    identities = list(user.identities.order_by("pk"))
    new = Renaming(_free_pseudonym(user), user.username, frozenset({user.email.lower()} - {""}))

    renamed_open = set()
    for repository in repositories:
        # The same login on another forge may be somebody else.
        hosts = ("", repository.connection.host)
        logins = {each.login for each in identities if each.host in hosts}
        renamed_open |= renaming.in_repository(repository, new, logins)
    renaming.in_site_audit(user, new, {each.login for each in identities})
    _rename_identities(user, identities, new.pseudonym)
    _forget_account(user, new.pseudonym)
    for pull in Pull.objects.filter(pk__in=renamed_open).select_related("revision__commit"):
        hooks.person_renamed(pull)
    audit.record("user.anonymised", f"anonymised {user.username}", actor=actor)
    return user


def _free_pseudonym(user: User) -> str:
    names = (f"former-person-{user.pk}" + (f"-{n}" if n > 1 else "") for n in count(1))
    return next(
        name
        for name in names
        if not User.objects.filter(username__iexact=name).exists()
        and not ForgeIdentity.objects.filter(login=name).exists()
    )


def _rename_identities(user: User, identities: list[ForgeIdentity], pseudonym: str) -> None:
    """They match the renamed requesters, so a self-check on an open pull stays one."""
    for identity in identities:
        invited = Invitation.objects.filter(forge_login=identity.login)
        invited = invited.filter(forge_host__in=("", identity.host)) if identity.host else invited
        invited.filter(used_at=None, revoked_at=None).update(revoked_at=clock.now())
        invited.update(forge_login=pseudonym)
    user.identities.all().delete()
    for host in sorted({each.host for each in identities}):
        user.identities.create(host=host, login=pseudonym)


def _forget_account(user: User, pseudonym: str) -> None:
    user.linked_accounts.all().delete()
    Authenticator.objects.filter(user=user).delete()
    user.notices.all().delete()
    user.opt_outs.all().delete()
    ChatChannel.objects.filter(owner=user).delete()
    user.username, user.email, user.last_login = pseudonym, "", None
    user.anonymised_at = clock.now()
    user.set_unusable_password()
    user.save()
