from django.db import models

from reviewhub.intent.domain.intent import TrackerKind
from reviewhub.models.fields import Encrypted
from reviewhub.models.people import Team


class Tracker(models.Model):
    """A Jira site or a Linear workspace."""

    kind = models.CharField(max_length=20)
    web_url = models.TextField()
    api_url = models.TextField()
    email = models.TextField(blank=True)
    encrypted_token = models.TextField(db_column="sealed_token")
    # In capitals. No two trackers share one.
    project_keys = models.JSONField(default=list)
    is_restricted = models.BooleanField(default=False)
    teams = models.ManyToManyField(Team, related_name="+", blank=True)

    answered_at = models.DateTimeField(null=True)
    # No request is sent before this time.
    held_until = models.DateTimeField(null=True)
    last_error = models.TextField(blank=True)

    token = Encrypted("encrypted_token")

    @property
    def label(self) -> str:
        return TrackerKind(self.kind).label

    def ticket_url(self, key: str) -> str:
        return TrackerKind(self.kind).ticket_url(self.web_url, key)
