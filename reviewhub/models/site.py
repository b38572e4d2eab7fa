from django.db import models

from reviewhub.config import clock


class Site(models.Model):
    """Settings for the whole installation. One row at most."""

    paused_at = models.DateTimeField(null=True)
    paused_until = models.DateTimeField(null=True)
    # An ended pause stays ended, even if the clock is set back to before `paused_until`.
    is_paused = models.BooleanField(default=False)
    pause_reason = models.TextField(blank=True)

    # Where the report's days and weeks begin.
    time_zone = models.CharField(max_length=64, default="UTC")
    break_even_percent = models.FloatField(default=2)

    # Hours a week. Nothing that decides a verdict reads it.
    budget_hours = models.FloatField(null=True)
    budget_handed_over_at = models.DateTimeField(null=True)
    budget_applied_at = models.DateTimeField(null=True)

    # Of signed-off pulls. Zero is off.
    second_check_percent = models.PositiveSmallIntegerField(default=0)
    second_checks_since = models.DateTimeField(null=True)

    digest_to_channels = models.BooleanField(default=True)
    # The Monday of the latest week whose digest has been enqueued.
    last_digest_week = models.DateField(null=True)

    @property
    def is_pause_in_force(self) -> bool:
        return self.is_paused and self.paused_until is not None and self.paused_until > clock.now()
