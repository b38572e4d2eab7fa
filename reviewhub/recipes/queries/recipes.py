"""A repository's recipe, its versions and its secrets."""

from dataclasses import dataclass
from functools import cached_property

from reviewhub.models import RecipeSecret, RecipeVersion, Repository
from reviewhub.recipes.domain.recipe import Recipe


@dataclass(frozen=True)
class CurrentRecipe:
    version: RecipeVersion
    recipe: Recipe

    @cached_property
    def secrets(self) -> dict[str, str]:
        """Decrypted, and read only when asked for. Never for a fork."""
        return secrets_of(self.version.repository_id)


def current_recipe(repository: Repository) -> CurrentRecipe | None:
    """None if there is no recipe, or it is switched off."""
    version = newest_version(repository)
    return CurrentRecipe(version, version.recipe) if version and version.is_on else None


def newest_version(repository: Repository) -> RecipeVersion | None:
    return repository.recipe_versions.order_by("-number").first()


def secrets_of(repository_id: int) -> dict[str, str]:
    stored = RecipeSecret.objects.filter(repository_id=repository_id)
    return {secret.name: secret.value for secret in stored}
