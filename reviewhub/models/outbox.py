from datetime import datetime, timedelta

from django.db import models
from django.db.models import Q

from reviewhub.config import clock
from reviewhub.models.repositories import Connection, Repository

# Renewed while the job runs, so this is how long a killed worker's job waits.
LEASE_SECONDS = 15


class PendingJob(models.Model):
    """A background job. It is a row because a broker cannot join our transaction."""

    kind = models.CharField(max_length=40)
    key = models.CharField(max_length=200)
    repository = models.ForeignKey(Repository, models.CASCADE, null=True, related_name="jobs")
    # Incremented each time it is enqueued, so that an event arriving mid-job is not lost.
    enqueue_count = models.PositiveIntegerField(default=1, db_column="owed")
    enqueued_at = models.DateTimeField(default=clock.now, db_column="owed_since")
    due_at = models.DateTimeField(default=clock.now, db_index=True)
    # When `due_at` was set. If this is in the future, the clock was set back, and the job is due.
    scheduled_at = models.DateTimeField(default=clock.now)
    lease = models.CharField(max_length=32, blank=True)
    leased_until = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0)
    last_error = models.TextField(blank=True)

    class Meta:
        db_table = "reviewhub_work"
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="one_row_of_work")]

    @staticmethod
    def is_due(now: datetime, *, for_at_least: timedelta = timedelta()) -> Q:
        return Q(due_at__lte=now - for_at_least) | Q(scheduled_at__gt=now)

    @staticmethod
    def is_running(now: datetime) -> Q:
        """A lease that would last too long was taken before the clock was set back."""
        longest = timedelta(seconds=LEASE_SECONDS) + clock.SKEW
        return Q(leased_until__gt=now, leased_until__lte=now + longest)


class Delivery(models.Model):
    """A verified webhook."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="deliveries")
    guid = models.CharField(max_length=200)
    event = models.CharField(max_length=100)
    payload = models.TextField()
    received_at = models.DateTimeField(default=clock.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["connection", "guid"], name="one_delivery")]
