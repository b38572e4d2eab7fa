from enum import StrEnum

from django.conf import settings
from django.db import models

from reviewhub.config import clock
from reviewhub.models.fields import Encrypted


def app_webhook_url() -> str:
    """It names no App, because GitHub is told it before the App exists."""
    return f"{settings.BASE_URL}/settings/github-app/webhook/"


class InstallationState(StrEnum):
    ACTIVE = "active"
    SUSPENDED = "suspended"
    REMOVED = "removed"


class GitHubApp(models.Model):
    """Each of its installations is a Connection."""

    web_url = models.CharField(max_length=500)
    external_id = models.BigIntegerField()
    name = models.TextField()
    slug = models.TextField()
    owner = models.TextField(blank=True)
    encrypted_private_key = models.TextField(db_column="sealed_private_key")
    encrypted_webhook_secret = models.TextField(db_column="sealed_webhook_secret")
    created_at = models.DateTimeField(default=clock.now)
    read_at = models.DateTimeField(null=True)
    # Its public page, which github.com and an Enterprise Server place differently.
    page_url = models.TextField()

    private_key = Encrypted("encrypted_private_key")
    webhook_secret = Encrypted("encrypted_webhook_secret")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["web_url", "external_id"], name="one_github_app")
        ]

    @property
    def install_url(self) -> str:
        return f"{self.page_url}/installations/new"
