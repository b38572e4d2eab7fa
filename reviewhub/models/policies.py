from django.db import models

from reviewhub.config import clock
from reviewhub.models.people import User
from reviewhub.models.repositories import Repository


class PolicyVersion(models.Model):
    """One saved policy. Rows are never changed; the newest is in force."""

    # Unique, so that of two saves made from the same version only one lands.
    number = models.PositiveIntegerField(unique=True)
    document = models.JSONField()
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(default=clock.now)


class ScoreWindow(models.Model):
    """The scores of a repository's last merged agent pulls, kept so as to work each out once."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="+")
    # The `scale_of` the policy that gave them.
    scale = models.CharField(max_length=16)
    # By pull number.
    scores = models.JSONField(default=dict)
