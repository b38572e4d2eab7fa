from enum import StrEnum

from django.db import models

from reviewhub.config import clock
from reviewhub.models.fields import choices
from reviewhub.models.repositories import Repository


class Scope(StrEnum):
    READ = "read"
    CI = "ci"
    AGENT = "agent"
    METRICS = "metrics"
    RUNNER = "runner"


class ApiToken(models.Model):
    name = models.CharField(max_length=100)
    scope = models.CharField(max_length=16, choices=choices(Scope))
    # Null for every repository that is not restricted.
    repository = models.ForeignKey(Repository, models.CASCADE, null=True, related_name="tokens")
    # With no repository named: the restricted ones too.
    reaches_all = models.BooleanField(default=False)
    # False if an upgrade set `reaches_all`, until an admin has agreed.
    is_reach_confirmed = models.BooleanField(default=True)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=clock.now)
    revoked_at = models.DateTimeField(null=True)

    @property
    def reach(self) -> str:
        if self.scope == Scope.METRICS:
            return "metrics only"
        if self.repository:
            return self.repository.full_name
        return "every repository" if self.reaches_all else "every unrestricted repository"
