from django.db import models

from reviewhub.accounts.domain.sign_in import ProviderKind
from reviewhub.config import clock
from reviewhub.models.fields import Encrypted, choices
from reviewhub.models.people import User


class SignInProvider(models.Model):
    kind = models.CharField(max_length=16, choices=choices(ProviderKind))
    name = models.CharField(max_length=60, unique=True)
    url = models.CharField(max_length=255)
    # Whose ids it gives: a forge's host, as in a connection, or an OpenID issuer's URL.
    issuer = models.CharField(max_length=255)
    client_id = models.CharField(max_length=255, blank=True)
    encrypted_secret = models.TextField(blank=True, db_column="sealed_secret")
    # Members of these get in without an invitation.
    groups = models.JSONField(default=list)
    groups_claim = models.CharField(max_length=255, default="groups")
    extra_scopes = models.CharField(max_length=255, blank=True)

    secret = Encrypted("encrypted_secret")

    @property
    def is_forge(self) -> bool:
        return self.kind != ProviderKind.OIDC

    @property
    def kind_label(self) -> str:
        return ProviderKind(self.kind).label


class LinkedAccount(models.Model):
    """It outlives its provider's row, so adding a provider again frees no login to be claimed."""

    user = models.ForeignKey(User, models.CASCADE, related_name="linked_accounts")
    issuer = models.CharField(max_length=255)
    subject = models.CharField(max_length=255)
    # As of the last sign-in.
    login = models.CharField(max_length=255)
    # Nobody invited them, so it works only while they are in a named group.
    needs_membership = models.BooleanField(default=False)
    linked_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_owner_a_subject"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_subject_an_issuer"),
        ]

    def __str__(self) -> str:
        return f"{self.login} on {self.issuer}"
