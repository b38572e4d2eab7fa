from django.db import models

from reviewhub.config import clock
from reviewhub.models.fields import Encrypted
from reviewhub.models.people import User
from reviewhub.models.repositories import Repository
from reviewhub.recipes.domain.recipe import Recipe


class RecipeVersion(models.Model):
    """One saved recipe. Rows are never changed; a repository's newest is in force if it is on."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="recipe_versions")
    number = models.PositiveIntegerField()
    document = models.JSONField()
    is_on = models.BooleanField(default=True)
    # What it changed, such as "changed the port".
    summary = models.TextField(blank=True)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "number"], name="one_recipe_version")
        ]

    @property
    def recipe(self) -> Recipe:
        return Recipe.model_validate(self.document)


class RecipeSecret(models.Model):
    """Kept apart from the versions, so that a replaced value is gone."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="recipe_secrets")
    name = models.CharField(max_length=100)
    encrypted_value = models.TextField(db_column="sealed_value")
    # Whether `reviewhub try` may take it to a reviewer's machine.
    is_for_reviewers = models.BooleanField(default=False)
    saved_at = models.DateTimeField(default=clock.now)

    value = Encrypted("encrypted_value")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "name"], name="one_recipe_secret")
        ]


class RecipeProposal(models.Model):
    """The recipes that the default branch's files suggest."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="recipe_proposal")
    # `ProposedRecipe`s, the likeliest first.
    candidates = models.JSONField(default=list, blank=True)
    failure = models.TextField(blank=True)
    # Null while the branch is being read.
    read_at = models.DateTimeField(null=True)
