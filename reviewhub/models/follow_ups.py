from django.db import models

from reviewhub.models.fields import choices
from reviewhub.models.findings import Finding
from reviewhub.models.people import User
from reviewhub.models.repositories import Repository
from reviewhub.reviews.domain.follow_ups import FollowUpState


class FollowUp(models.Model):
    """What became of a finding that ships, and its issue on the forge."""

    finding = models.OneToOneField(Finding, models.CASCADE, related_name="follow_up")
    # The finding's own, so that the queue can count the list from an index.
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+", db_index=False)
    finder = models.ForeignKey(User, models.PROTECT, related_name="+")
    state = models.CharField(max_length=16, choices=choices(FollowUpState))
    # As they were shown to whoever asked for the issue.
    title = models.TextField(blank=True)
    body = models.TextField(blank=True)
    shown_as_private = models.BooleanField(default=False)
    requested_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    requested_at = models.DateTimeField(null=True)
    # Set while an issue that we sent may or may not have landed.
    sending_since = models.DateTimeField(null=True)
    failure = models.TextField(blank=True)
    lacks_permission = models.BooleanField(default=False)
    number = models.BigIntegerField(null=True)

    class Meta:
        indexes = [models.Index(fields=["repository", "state", "finder"], name="follow_up_list")]
