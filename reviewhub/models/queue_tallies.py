from django.db import models

from reviewhub.models.repositories import Repository

# The columns of an open pull that it is tallied by.
TALLIED = ("stage", "is_queued", "tier_rank", "tier", "agent")


class QueueTally(models.Model):
    """How many of a repository's open pulls are alike, so the queue need not count them."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+")
    stage = models.CharField(max_length=16)
    is_queued = models.BooleanField()
    tier_rank = models.PositiveSmallIntegerField()
    tier = models.CharField(max_length=30, blank=True)
    agent = models.CharField(max_length=50, blank=True)
    pulls = models.PositiveIntegerField()
