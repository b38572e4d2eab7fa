"""Posting on a forge in a reviewer's name."""

from django.db import models

from reviewhub.accounts.domain.sign_in import ProviderKind
from reviewhub.config import clock
from reviewhub.models.checks import HumanCheck
from reviewhub.models.fields import Encrypted, choices
from reviewhub.models.people import User
from reviewhub.reviews.domain.agent_message import MessageState


class PostingApp(models.Model):
    """Not the application for signing in: a forge keeps one set of scopes for each."""

    host = models.CharField(max_length=255, unique=True)
    kind = models.CharField(max_length=16, choices=choices(ProviderKind))
    url = models.TextField()
    client_id = models.CharField(max_length=255)
    encrypted_secret = models.TextField(db_column="sealed_secret")

    secret = Encrypted("encrypted_secret")


class PostingGrant(models.Model):
    app = models.ForeignKey(PostingApp, models.CASCADE, related_name="grants")
    user = models.ForeignKey(User, models.CASCADE, related_name="posting_grants")
    # In lower case, as in a forge identity.
    login = models.CharField(max_length=255)
    encrypted_token = models.TextField(db_column="sealed_token")
    encrypted_refresh_token = models.TextField(blank=True, db_column="sealed_refresh_token")
    expires_at = models.DateTimeField(null=True)
    granted_at = models.DateTimeField(default=clock.now)

    token = Encrypted("encrypted_token")
    refresh_token = Encrypted("encrypted_refresh_token")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["app", "user"], name="one_posting_grant")]

    def __str__(self) -> str:
        return f"{self.login} on {self.app.host}"


class AgentMessage(models.Model):
    """The message that a reviewer chose to send with their request for changes."""

    human_check = models.OneToOneField(HumanCheck, models.CASCADE, related_name="agent_message")
    text = models.TextField()
    quotes_findings = models.BooleanField()
    state = models.CharField(max_length=16, choices=choices(MessageState))
    requested_at = models.DateTimeField()
    # Set while a comment that we sent may or may not have landed.
    sending_since = models.DateTimeField(null=True)
    failure = models.TextField(blank=True)
