"""Where ReviewHub can post as a reviewer, and as whom."""

from reviewhub.accounts.domain.posting import SCOPES
from reviewhub.accounts.queries.sign_in import hosts_meaning
from reviewhub.models import Connection, PostingApp, PostingGrant, User


def forges() -> dict[str, Connection]:
    """One connection for each host."""
    return {each.host: each for each in Connection.objects.filter(kind__in=SCOPES).order_by("host")}


def app_on(host: str) -> PostingApp | None:
    return PostingApp.objects.filter(host=host).first()


def grant_of(user: User, app: PostingApp) -> PostingGrant | None:
    """A grant counts only while its login is linked to the account."""
    grant = app.grants.filter(user=user, user__is_active=True).first()
    return grant if grant and is_own_login(user, app.host, grant.login) else None


def is_own_login(user: User, host: str, login: str) -> bool:
    return user.identities.filter(host__in=hosts_meaning(host), login=login.lower()).exists()
