"""Who an account is on a forge."""

from reviewhub.core.domain.checks import Independence, independence
from reviewhub.models import Pull, User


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
