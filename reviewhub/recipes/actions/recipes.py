"""An admin's changes to a repository's recipe. Each makes a version, so environments rebuild."""

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import Refused, cleaned
from reviewhub.models import RecipeSecret, RecipeVersion, Repository, User
from reviewhub.recipes.actions import jobs
from reviewhub.recipes.domain import validation, wording
from reviewhub.recipes.domain.recipe import Recipe
from reviewhub.recipes.domain.values import InvalidRecipe, variable_name
from reviewhub.recipes.queries import recipes


class RecipeChanged(Refused):
    def __init__(self, version: RecipeVersion) -> None:
        super().__init__(
            f"Version {version.number} was saved while you were editing: {version.summary}. "
            "Save again to replace it."
        )
        self.number = version.number


@transaction.atomic
def save_recipe(
    *, repository: Repository, recipe: Recipe, actor: User | None, based_on: int | None = None
) -> RecipeVersion:
    """`based_on` is the number of the version that the form showed, or 0 for none."""
    repository = locks.connected_repository(repository)
    _check(recipe, repository)
    newest = recipes.newest_version(repository)
    if newest is None:
        return _add_version(repository, recipe, True, "wrote the recipe", actor)
    if newest.recipe == recipe:
        return newest
    if based_on is not None and based_on != newest.number:
        seen = repository.recipe_versions.filter(number=based_on).first()
        # A version that only changed a secret or the switch has nothing to lose.
        if seen is None or seen.recipe != newest.recipe:
            raise RecipeChanged(newest)
    summary = f"changed the recipe ({wording.changes(newest.recipe, recipe)})"
    return _add_version(repository, recipe, newest.is_on, summary, actor)


@transaction.atomic
def switch_recipe(*, repository: Repository, is_on: bool, actor: User) -> None:
    newest = _locked_newest(repository)
    if newest.is_on != is_on:
        summary = f"switched the recipe {'on' if is_on else 'off'}"
        _add_version(repository, newest.recipe, is_on, summary, actor)


@transaction.atomic
def restore_version(*, version: RecipeVersion, actor: User) -> None:
    repository = version.repository
    newest = _locked_newest(repository)
    _check(version.recipe, repository)
    if newest.recipe != version.recipe:
        summary = f"restored the recipe's version {version.number}"
        _add_version(repository, version.recipe, newest.is_on, summary, actor)


@transaction.atomic
def save_secret(
    *, repository: Repository, name: str, value: str, is_for_reviewers: bool, actor: User
) -> None:
    newest = recipes.newest_version(locks.connected_repository(repository))
    try:
        name = variable_name(name)
    except InvalidRecipe as fault:
        raise Refused(str(fault)) from None
    value = cleaned(value, name="The value", limit=validation.TEXT_LIMIT, if_empty="Give a value.")
    names = {*recipes.secret_names(repository), name}
    if newest and name in newest.recipe.variables:
        raise Refused(f"{name} is already a variable. Take it out of the recipe first.")
    if len(names) > validation.MAX_VARIABLES:
        raise Refused(f"A recipe can have {validation.MAX_VARIABLES} secrets at most.")
    if newest and (cause := validation.faults(newest.recipe, names).get("compose")):
        raise Refused(cause)
    secret, _ = RecipeSecret.objects.get_or_create(repository=repository, name=name)
    secret.value, secret.is_for_reviewers, secret.saved_at = value, is_for_reviewers, clock.now()
    secret.save()
    shared = ", for reviewers' machines too" if is_for_reviewers else ""
    _record_secret(repository, f"set the recipe's secret {name}{shared}", actor)


@transaction.atomic
def remove_secret(*, repository: Repository, name: str, actor: User) -> None:
    if name in recipes.secret_names(locks.connected_repository(repository)):
        repository.recipe_secrets.filter(name=name).delete()
        _record_secret(repository, f"removed the recipe's secret {name}", actor)


def _record_secret(repository: Repository, summary: str, actor: User) -> None:
    """A Compose file may require a secret, so one can come before the first version."""
    if newest := recipes.newest_version(repository):
        _add_version(repository, newest.recipe, newest.is_on, summary, actor)
    else:
        entry = f"{summary} in {repository.full_name}"
        audit.record("recipe.changed", entry, actor=actor, repository=repository)


def _locked_newest(repository: Repository) -> RecipeVersion:
    if newest := recipes.newest_version(locks.connected_repository(repository)):
        return newest
    raise Refused("Save a recipe first.")


def _check(recipe: Recipe, repository: Repository) -> None:
    for field, fault in validation.faults(recipe, recipes.secret_names(repository)).items():
        raise Refused(f"{wording.LABELS[field]}: {fault}")


def _add_version(
    repository: Repository, recipe: Recipe, is_on: bool, summary: str, actor: User | None
) -> RecipeVersion:
    newest = recipes.newest_version(repository)
    version = repository.recipe_versions.create(
        number=newest.number + 1 if newest else 1,
        document=recipe.model_dump(mode="json"),
        is_on=is_on,
        summary=summary,
        author=actor,
    )
    Repository.objects.filter(pk=repository.pk).update(uses_recipe=is_on)
    entry = f"{summary} in {repository.full_name}, making version {version.number}"
    audit.record("recipe.changed", entry, actor=actor, repository=repository)
    jobs.enqueue_follow(repository)
    return version
