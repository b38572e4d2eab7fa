"""Creating the first admin, and saving the choices made in set-up."""

import secrets
from datetime import timedelta

from django.db import transaction

from reviewhub.accounts.actions import people
from reviewhub.accounts.actions.invitations import DeadLink
from reviewhub.accounts.queries.setup import INDEPENDENT_TIER, has_admin
from reviewhub.accounts.queries.sign_in import digest_of
from reviewhub.config import clock
from reviewhub.models import Invitation, Role, User
from reviewhub.policy.actions import policies
from reviewhub.policy.queries.policies import in_force

LINK_LIFETIME = timedelta(hours=1)


@transaction.atomic
def renew_link() -> str:
    """Returns the secret of the one set-up link; any earlier one stops working."""
    secret = secrets.token_urlsafe(32)
    terms = {"digest": digest_of(secret), "expires_at": clock.now() + LINK_LIFETIME}
    Invitation.objects.update_or_create(is_setup=True, role=Role.ADMIN, defaults=terms)
    return secret


def check_link(digest: str) -> None:
    if has_admin():
        raise DeadLink("This ReviewHub has its admin. Sign in, or ask them for an invitation.")
    link = Invitation.objects.filter(is_setup=True, digest=digest).first()
    if link is None:
        raise DeadLink(
            "This is not the current set-up link. Open the whole link that the server printed "
            "when it last started, or restart it for a new one."
        )
    if link.expires_at <= clock.now():
        raise DeadLink("The set-up link has expired. Restart the server, and it prints a new one.")


@transaction.atomic
def add_first_admin(*, digest: str, username: str, password: str, others_review: bool) -> User:
    # Locked first, so that of two people with the link, the second finds an admin.
    Invitation.objects.select_for_update().filter(is_setup=True).first()
    check_link(digest)
    admin = people.add_user(username=username, password=password, role=Role.ADMIN)
    say_who_reviews(others_review=others_review, actor=admin)
    return admin


@transaction.atomic
def say_who_reviews(*, others_review: bool, actor: User) -> None:
    """Someone who reviews alone could never get an independent sign-off."""
    policy = in_force()
    tiers = tuple(
        tier.model_copy(update={"independent": others_review})
        if tier.name == INDEPENDENT_TIER
        else tier
        for tier in policy.tiers
    )
    note = "Others review too" if others_review else "One reviewer, so a self-check will do"
    policies.save_policy(policy=policy.model_copy(update={"tiers": tiers}), author=actor, note=note)
