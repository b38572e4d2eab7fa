"""A repository's recipe, its versions and its secrets."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from reviewhub.environments.domain.environments import EnvironmentSource
from reviewhub.models import Environment, RecipeProposal, RecipeSecret, RecipeVersion, Repository
from reviewhub.recipes.domain.proposals import ProposedRecipe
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


def secret_names(repository: Repository) -> list[str]:
    return list(repository.recipe_secrets.order_by("name").values_list("name", flat=True))


def versions(repository: Repository) -> QuerySet[RecipeVersion]:
    return repository.recipe_versions.select_related("author").order_by("-number")


@dataclass(frozen=True, slots=True)
class ProposalProgress:
    was_asked: bool = False
    is_reading: bool = False
    failure: str = ""
    proposed: tuple[ProposedRecipe, ...] = ()


def proposals(repository: Repository) -> ProposalProgress:
    stored = RecipeProposal.objects.filter(repository=repository).first()
    if stored is None:
        return ProposalProgress()
    proposed = tuple(map(ProposedRecipe.model_validate, stored.candidates))
    return ProposalProgress(True, stored.read_at is None, stored.failure, proposed)


def hosted_environment(repository: Repository) -> Environment | None:
    """The latest that a preview host or CI announced."""
    not_hosts = (EnvironmentSource.REVIEWER, EnvironmentSource.RECIPE)
    return repository.environments.exclude(source__in=not_hosts).exclude(url="").last()
