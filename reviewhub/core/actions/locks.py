"""Row locks. Writes that can change a verdict are serialised per repository.

One lock covers the pull, its commit, the pulls that share that commit, and environments announced
before their pull, so there is no lock ordering to get wrong.
"""

from collections.abc import Sequence

from reviewhub.core.actions.errors import OutdatedRevision, Refused
from reviewhub.models import Pull, Repository, Site


def repository(repository_id: int) -> Repository:
    locked = Repository.objects.select_for_update(no_key=True, of=("self",))
    return locked.select_related("connection").get(pk=repository_id)


def pull(stale: Pull) -> Pull:
    """Locks the pull's repository, and returns the pull freshly read."""
    locked = repository(stale.repository_id)
    fresh = Pull.objects.select_related("revision__commit").get(pk=stale.pk)
    fresh.repository = locked
    return fresh


def pulls(repository_id: int, pull_ids: Sequence[int]) -> list[Pull]:
    """Like `pull`, for several pulls of one repository."""
    fresh = repository(repository_id).pulls.filter(pk__in=pull_ids)
    return list(fresh.select_related("revision__commit").order_by("pk"))


def open_pull(stale: Pull, *, revision_id: int | None = None) -> Pull:
    """Like `pull`, but refuses one that has ended or has moved on from `revision_id`."""
    fresh = pull(stale)
    if not fresh.is_open:
        raise Refused(f"This pull is already {fresh.state}.")
    if revision_id is not None and revision_id != fresh.revision_id:
        raise OutdatedRevision
    return fresh


def site() -> Site:
    """Locks the installation-wide settings."""
    sites = Site.objects.select_for_update()
    return sites.first() or sites.get_or_create(pk=1)[0]


def connected_repository(stale: Repository) -> Repository:
    locked = repository(stale.pk)
    if locked.removed_at:
        raise Refused(f"{locked.path} has been removed. Connect it again first.")
    return locked
