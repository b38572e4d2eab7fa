from django.db import models

from reviewhub.config import clock
from reviewhub.environments.domain.environments import EnvironmentSource, EnvironmentState
from reviewhub.models.fields import choices
from reviewhub.models.people import User
from reviewhub.models.repositories import Repository


class Environment(models.Model):
    # By number and not by pull, since CI can announce one before its pull has been read.
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="environments")
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=100)
    url = models.TextField(blank=True)
    state = models.CharField(max_length=16, choices=choices(EnvironmentState))
    source = models.CharField(max_length=16, choices=choices(EnvironmentSource))
    # The commit that its host named, perhaps shortened.
    sha = models.CharField(max_length=64, blank=True)
    # Where it named none: the pull's head when it was announced, or confirmed by a reviewer.
    assumed_sha = models.CharField(max_length=64, blank=True)
    is_confirmed = models.BooleanField(default=False)
    # A commit that the probe found there and that was not the pull's head. It outranks the others.
    probed_sha = models.CharField(max_length=64, blank=True)
    announced_at = models.DateTimeField(default=clock.now)
    # The forge's ids of the last deployment recorded here, and of its last report.
    deployment_id = models.BigIntegerField(default=0)
    deployment_report_id = models.BigIntegerField(default=0)
    # The preview host whose status or comment announced it, and a digest of what that said.
    host = models.CharField(max_length=16, blank=True, default="")
    announcement = models.CharField(max_length=64, blank=True, default="")
    # Stopped, but a reviewer can have it started from its recipe.
    is_startable = models.BooleanField(default=False)
    # The reviewer who typed it in.
    added_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "number", "name"], name="one_environment")
        ]

    @property
    def is_from_recipe(self) -> bool:
        return self.source == EnvironmentSource.RECIPE

    @property
    def runs(self) -> str:
        return self.probed_sha or self.sha or self.assumed_sha
