"""Asking for a repository's default branch to be read for recipes, and keeping what was found."""

from collections.abc import Sequence

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import locks, outbox
from reviewhub.models import RecipeProposal, Repository
from reviewhub.recipes.domain.proposals import ProposedRecipe


@transaction.atomic
def ask_for_proposals(*, repository: Repository) -> None:
    repository = locks.connected_repository(repository)
    RecipeProposal.objects.update_or_create(repository=repository, defaults={"read_at": None})
    outbox.enqueue(outbox.Job.PROPOSE_RECIPES, repository.pk, repository_id=repository.pk)


def record_proposals(
    *, repository: Repository, proposed: Sequence[ProposedRecipe] = (), failure: str = ""
) -> None:
    RecipeProposal.objects.filter(repository=repository).update(
        candidates=[each.model_dump(mode="json") for each in proposed],
        failure=failure,
        read_at=clock.now(),
    )
