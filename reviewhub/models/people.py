from enum import StrEnum

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower

from reviewhub.config import clock
from reviewhub.models.fields import choices
from reviewhub.naming.domain.choice import Participation


class Role(StrEnum):
    """Each includes the one before."""

    REVIEWER = "reviewer"
    LEAD = "lead"
    ADMIN = "admin"


class User(AbstractBaseUser):
    username = models.CharField(
        max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    email = models.EmailField(blank=True)
    role = models.CharField(max_length=16, choices=choices(Role), default=Role.REVIEWER.value)
    is_active = models.BooleanField(default=True)
    joined_at = models.DateTimeField(default=clock.now)
    anonymised_at = models.DateTimeField(null=True, blank=True)
    # Raised to end every session of the account.
    session_version = models.PositiveIntegerField(default=0)
    # Whether they are named as a reviewer, and their last day away in the report's time zone.
    participation = models.CharField(
        max_length=16, choices=choices(Participation), default=Participation.AUTOMATIC.value
    )
    away_until = models.DateField(null=True, blank=True)
    # The pull of their waiting second check. Here, so that the access rules need no query for it.
    hidden_pull_id = models.BigIntegerField(null=True, blank=True)
    # They have yet to dismiss the news that second checks are on.
    has_second_check_news = models.BooleanField(default=False)

    objects = BaseUserManager()

    USERNAME_FIELD = "username"
    EMAIL_FIELD = "email"

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="username_in_any_case")]

    @property
    def is_lead(self) -> bool:
        return self.role in (Role.LEAD, Role.ADMIN)

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    def get_session_auth_hash(self) -> str:
        of_password = super().get_session_auth_hash()
        return f"{of_password}.{self.session_version}" if self.session_version else of_password


class PasswordReset(models.Model):
    """A link that sets one password. Only a hash of its secret is kept."""

    user = models.OneToOneField(User, models.CASCADE, related_name="password_reset")
    digest = models.CharField(max_length=64, unique=True)
    # Copied from the account, so whatever ends its sessions invalidates the link too.
    session_hash = models.CharField(max_length=100)
    expires_at = models.DateTimeField()


class ForgeIdentity(models.Model):
    """Who an account is on a forge. Set by an admin or by OAuth, never typed by its owner."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    # Empty when an admin gave the login for every forge.
    host = models.CharField(max_length=255, blank=True)
    # In lower case.
    login = models.CharField(max_length=255)
    # Learned from a sign-in. Only a login that an admin gave lets someone in the first time.
    from_sign_in = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["host", "login"], name="one_owner_a_login")]

    def __str__(self) -> str:
        return f"{self.login} on {self.host or 'every forge'}"


class Team(models.Model):
    name = models.CharField(max_length=100, unique=True)
    members = models.ManyToManyField(User, related_name="teams", blank=True)


class Invitation(models.Model):
    """A link that makes one account. Only a hash of its secret is kept."""

    digest = models.CharField(max_length=64, unique=True)
    # The link that `serve` prints, which makes the first admin.
    is_setup = models.BooleanField(default=False)
    role = models.CharField(max_length=16, choices=choices(Role))
    forge_login = models.CharField(max_length=255, blank=True)
    # Empty for every forge.
    forge_host = models.CharField(max_length=255, blank=True, default="")
    invited_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()
    created_at = models.DateTimeField(default=clock.now)
    used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["is_setup"], condition=models.Q(is_setup=True), name="one_setup_link"
            )
        ]
