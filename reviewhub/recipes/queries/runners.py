"""The runners that have called, and the recipes that none of them can serve."""

from django.db.models import Count

from reviewhub.core.queries import access
from reviewhub.core.queries.repositories import connected
from reviewhub.models import Repository, Runner
from reviewhub.recipes.domain.recipe import RecipeKind
from reviewhub.recipes.queries.recipes import current_recipe


def known() -> list[Runner]:
    accepted = Runner.objects.filter(token__isnull=False, token__revoked_at=None)
    counted = accepted.select_related("token__repository__connection").annotate(
        running=Count("jobs")
    )
    return list(counted.order_by("name", "pk"))


def unserved_repositories(runners: list[Runner]) -> list[Repository]:
    left = connected().filter(recipe_versions__isnull=False).distinct().order_by("path")
    for runner in runners:
        if runner.token and runner.is_alive and runner.capacity:
            left = left.exclude(pk__in=access.reach_of(runner.token))
    serves_static = Runner.objects.filter(token=None).exists()
    return [
        repository
        for repository in left
        if (current := current_recipe(repository))
        and current.recipe.kind is not RecipeKind.SHELL
        and (current.recipe.needs_engine or not serves_static)
    ]
