"""Who an account is on a forge."""

from django.db.models import QuerySet

from reviewhub.domain.checks import Independence, independence
from reviewhub.models import ForgeIdentity, Pull, User
from reviewhub.queries.prepared import attach, prepared


def logins_on(user: User, host: str) -> frozenset[str]:
    return frozenset(
        identity.login for identity in user.identities.all() if identity.host in ("", host)
    )


def independence_of(user: User, pull: Pull, *, asked_for_it: bool | None = None) -> Independence:
    logins = logins_on(user, pull.repository.connection.host)
    return independence(
        requester=pull.requester,
        authors=pull.commit_authors,
        logins=logins,
        email=user.email,
        asked_for_it=asked_for_it,
    )


def read_identities(users: list[User]) -> None:
    """In one query, after which the functions above make none for these users."""
    attach(users, "identities", identities_of([user.pk for user in users]))


@prepared
def identities_of(user_ids: list[int]) -> QuerySet[ForgeIdentity]:
    return ForgeIdentity.objects.filter(user__in=user_ids)
