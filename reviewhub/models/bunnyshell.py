from django.db import models

from reviewhub.config import clock
from reviewhub.models.fields import Encrypted
from reviewhub.models.pulls import Pull


class BunnyshellAccount(models.Model):
    """At most one row."""

    api_url = models.TextField()
    encrypted_token = models.TextField(db_column="sealed_token")
    saved_at = models.DateTimeField(default=clock.now)

    token = Encrypted("encrypted_token")


class BunnyshellEnvironment(models.Model):
    """One of Bunnyshell's environments. Each of its endpoints is an Environment of the pull."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="+")
    remote_id = models.CharField(max_length=100)
    # Each Environment's name, with the address, state and commit last announced for it.
    announced = models.JSONField(default=dict)

    # Set from the press of Start until Bunnyshell has finished with it.
    start_asked_at = models.DateTimeField(null=True)
    # Set before the request leaves, since one that gets no answer may have landed.
    start_sent_at = models.DateTimeField(null=True)
    start_event_id = models.CharField(max_length=100, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["pull", "remote_id"], name="one_bunnyshell_environment")
        ]
