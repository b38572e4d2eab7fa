from django.db import models

from reviewhub.config import clock
from reviewhub.models.policies import PolicyVersion
from reviewhub.models.repositories import Repository


class PastReading(models.Model):
    """A backfill of the pulls that a repository merged between `since` and `asked_at`."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="+")
    since = models.DateTimeField()
    asked_at = models.DateTimeField(default=clock.now)
    is_listed = models.BooleanField(default=False)
    # What a read could tell of the credentials; null until asked.
    can_post = models.BooleanField(null=True)


class PastPull(models.Model):
    """A merged pull, read for estimates and cut-offs. The queue, API and report never see it."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    merged_at = models.DateTimeField()
    # A domain Change; null until its diff has been read.
    change = models.JSONField(null=True)
    # Why it could not be read.
    failure = models.TextField(blank=True)

    # How this version of the policy placed it, so that no page has to score it.
    policy_version = models.ForeignKey(PolicyVersion, models.PROTECT, null=True, related_name="+")
    is_agent_work = models.BooleanField(default=False)
    tier = models.CharField(max_length=30, blank=True)
    effort_minutes = models.FloatField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "number"], name="one_past_pull")
        ]
