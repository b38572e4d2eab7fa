from django.db import models

from reviewhub.config import clock
from reviewhub.models.repositories import Repository


class Upload(models.Model):
    """One report from CI. It names a commit only, since its pull may be unread or not exist."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="uploads")
    sha = models.CharField(max_length=64)
    # A report with the same shard and name replaces this one; any other adds to it.
    shard = models.CharField(max_length=200, blank=True)
    # Where jobs share a shard: the reports of one attempt of one run add up.
    run = models.CharField(max_length=100, blank=True)
    attempt = models.PositiveIntegerField(default=1)
    name = models.CharField(max_length=500)
    kind = models.CharField(max_length=16)
    figures = models.JSONField(default=dict)
    shortfall = models.TextField(blank=True)
    # The report as understood, compressed.
    content = models.BinaryField()
    sent_by = models.CharField(max_length=100, blank=True)
    received_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["repository", "sha", "shard", "name", "kind"], name="one_upload"
            )
        ]
