from django.conf import settings
from django.db import models

from reviewhub.config import clock
from reviewhub.escapes.domain.escapes import EscapeSource, EscapeState, sameness
from reviewhub.models.fields import choices
from reviewhub.models.people import User
from reviewhub.models.pulls import Pull
from reviewhub.reviews.domain.findings import Severity


class Escape(models.Model):
    pull = models.ForeignKey(Pull, models.CASCADE, related_name="escapes")
    title = models.CharField(max_length=300)
    # Kept through corrections, so that importing the same file again still adds nothing.
    first_title = models.CharField(max_length=300, blank=True, default="")
    found_on = models.DateField()
    severity = models.CharField(max_length=16, choices=choices(Severity))
    link = models.TextField(blank=True)
    state = models.CharField(max_length=16, choices=choices(EscapeState), db_index=True)
    source = models.CharField(max_length=16, choices=choices(EscapeSource))
    # The revert or fix that suggested it.
    named_by = models.ForeignKey(Pull, models.CASCADE, null=True, related_name="+")
    # Or the revert that was pushed without a pull.
    named_by_commit = models.CharField(max_length=64, blank=True, default="")
    # What the pull wrote and `named_by` replaced: a `path` and a `text` for each line.
    lines = models.JSONField(default=list)
    recorded_at = models.DateTimeField(default=clock.now)
    recorded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    def get_absolute_url(self) -> str:
        return f"/escapes/{self.pk}/"

    @property
    def page_url(self) -> str:
        return settings.BASE_URL + self.get_absolute_url()

    @property
    def is_confirmed(self) -> bool:
        return self.state == EscapeState.CONFIRMED

    def goes_by(self, title: str) -> bool:
        return sameness(title) in (sameness(self.title), sameness(self.first_title))
