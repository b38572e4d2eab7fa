"""Finding a repository by the name that people type."""

from datetime import datetime

from django.db.models import Q, QuerySet

from reviewhub.core.domain.forge_facts import PullState, Suite
from reviewhub.models import Commit, Repository


def watched_commits(repository: Repository, *, now: datetime) -> QuerySet[Commit]:
    """Heads of open pulls, and commits with a check whose suite has yet to end."""
    is_head = Q(pk__in=repository.pulls.filter(state=PullState.OPEN).values("revision__commit"))
    is_followed = Q(followed_until__gt=now, suite__in=(Suite.PENDING, Suite.NONE))
    return repository.commits.filter(is_head | is_followed)


class UnknownRepository(LookupError):
    pass


class AmbiguousRepository(LookupError):
    pass


def named(name: str, among: QuerySet[Repository] | None = None) -> Repository:
    """`name` is [HOST/]PATH. A repository still connected wins over a removed one."""
    among = Repository.objects.all() if among is None else among
    name = name.strip().strip("/")
    host, _, path = name.partition("/")
    matching = among.filter(path__iexact=name) | among.filter(
        path__iexact=path, connection__host__iexact=host
    )
    found = list(matching.select_related("connection")) if name.isprintable() else []
    found = [repository for repository in found if not repository.removed_at] or found
    if not found:
        raise UnknownRepository(f"No connected repository is named {name!r}.")
    if len(found) > 1:
        names = " or ".join(sorted(repository.full_name for repository in found))
        raise AmbiguousRepository(f"{name!r} is ambiguous: name it as {names}.")
    return found[0]


def connected() -> QuerySet[Repository]:
    return Repository.objects.filter(removed_at=None).select_related("connection")
