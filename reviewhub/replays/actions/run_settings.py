"""An admin's permission to play replays against a repository's hosted previews."""

from django.db import transaction

from reviewhub.core.actions import audit, enqueue, locks
from reviewhub.models import Repository, User
from reviewhub.recipes.domain.recipe import Reach

_ALLOWED = {
    Reach.NOTHING: "no previews",
    Reach.PUBLIC: "previews at public addresses",
    Reach.ANYTHING: "previews at any address",
}


@transaction.atomic
def allow_previews(*, repository: Repository, reach: Reach, actor: User | None) -> None:
    repository = locks.repository(repository.pk)
    if repository.replay_reach == reach:
        return
    repository.replay_reach = reach
    repository.save(update_fields=["replay_reach"])
    summary = f"allowed replays of {repository.full_name} against {_ALLOWED[reach]}"
    audit.record("replay.previews_allowed", summary, actor=actor, repository=repository)
    enqueue.reevaluation(repository)
