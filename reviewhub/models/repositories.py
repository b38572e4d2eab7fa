import hashlib
from enum import StrEnum

from django.conf import settings
from django.db import models

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import ForgeKind, Quota, RepositoryRef
from reviewhub.models.fields import Encrypted, choices
from reviewhub.models.github_apps import GitHubApp, InstallationState, app_webhook_url
from reviewhub.models.people import Team
from reviewhub.recipes.domain.recipe import Reach


class Connection(models.Model):
    kind = models.CharField(max_length=16, choices=choices(ForgeKind))
    web_url = models.CharField(max_length=500)
    # With its port, if it has one.
    host = models.CharField(max_length=255)
    encrypted_token = models.TextField(blank=True, db_column="sealed_token")
    # The `token_mark` of a token that the forge rejected, so that a new token starts clean.
    rejected_token_mark = models.CharField(max_length=64, blank=True, default="")
    encrypted_webhook_secret = models.TextField(db_column="sealed_webhook_secret")
    created_at = models.DateTimeField(default=clock.now)
    # No call is made before this; set when the forge asks us to wait.
    limited_until = models.DateTimeField(null=True)
    # How long that wait was, so that one which proves too short can be doubled.
    limited_seconds = models.FloatField(default=0)
    # The hourly allowance as the forge last told it; no reset time if it never has.
    quota_limit = models.PositiveIntegerField(default=0)
    quota_remaining = models.PositiveIntegerField(default=0)
    quota_resets_at = models.DateTimeField(null=True)
    # The rest is for an installation of a GitHub App, which has no `token` of its own.
    app = models.ForeignKey(GitHubApp, models.PROTECT, null=True, related_name="installations")
    installation_id = models.BigIntegerField(null=True)
    installation_account = models.TextField(blank=True, default="")
    installation_state = models.CharField(
        max_length=16, choices=choices(InstallationState), default=InstallationState.ACTIVE.value
    )
    encrypted_installation_token = models.TextField(
        blank=True, default="", db_column="sealed_installation_token"
    )
    installation_token_expires_at = models.DateTimeField(null=True)

    token = Encrypted("encrypted_token")
    webhook_secret = Encrypted("encrypted_webhook_secret")
    installation_token = Encrypted("encrypted_installation_token")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["app", "installation_id"], name="one_installation")
        ]

    @property
    def is_anonymous(self) -> bool:
        return not self.encrypted_token and self.app_id is None

    @property
    def token_mark(self) -> str:
        return hashlib.sha256(self.encrypted_token.encode()).hexdigest()

    @property
    def is_token_rejected(self) -> bool:
        return self.rejected_token_mark == self.token_mark

    @property
    def is_suspended(self) -> bool:
        return self.installation_state == InstallationState.SUSPENDED

    @property
    def quota(self) -> Quota | None:
        if self.quota_resets_at is None:
            return None
        return Quota(self.quota_limit, self.quota_remaining, self.quota_resets_at)

    @property
    def webhook_url(self) -> str:
        return app_webhook_url() if self.app_id else f"{settings.BASE_URL}/hooks/{self.pk}/"


class Mode(StrEnum):
    OBSERVE = "observe"
    ENFORCE = "enforce"


class Repository(models.Model):
    connection = models.ForeignKey(Connection, models.PROTECT, related_name="repositories")
    external_id = models.BigIntegerField()
    path = models.CharField(max_length=500)
    default_branch = models.TextField(blank=True)
    mode = models.CharField(max_length=16, choices=choices(Mode), default=Mode.ENFORCE.value)
    checks_every_pull = models.BooleanField(default=False)
    # Whether its previews load probe.js, and so are handed a visit token.
    uses_probe = models.BooleanField(default=False)
    # Whether its newest recipe is on, so that a pull's page need not ask.
    uses_recipe = models.BooleanField(default=False)
    # As the forge last said; null until it has been asked.
    is_private = models.BooleanField(null=True)
    # Whether an admin has said who may see it.
    is_access_confirmed = models.BooleanField(default=False)
    # Its own flag, so that deleting the last team does not open the repository to everyone.
    is_restricted = models.BooleanField(default=False)
    teams = models.ManyToManyField(Team, related_name="repositories", blank=True)
    # An admin's choice to post findings in full, even where that is public or it is restricted.
    always_posts_findings = models.BooleanField(default=False)
    # Which of its hosts' previews a replay may be played against. Replays repeat side effects.
    replay_reach = models.CharField(
        max_length=16, choices=choices(Reach), default=Reach.NOTHING.value
    )
    # Patterns for the statuses that make up the suite; empty to detect them.
    suite_names = models.JSONField(default=list, blank=True)
    # What to try when a file matches: each has a `pattern`, a `text` and a `page`.
    path_checks = models.JSONField(default=list, blank=True)
    # Which page of an environment shows a file: each has a `pattern` and a `page`.
    path_pages = models.JSONField(default=list, blank=True)
    connected_at = models.DateTimeField(default=clock.now)
    polled_at = models.DateTimeField(null=True)
    # The default branch's head when it was last searched for reverts.
    pushes_read_to = models.CharField(max_length=64, blank=True, default="")
    # True once an event arrives, and false once a poll finds a push that none announced.
    has_working_webhook = models.BooleanField(null=True)
    removed_at = models.DateTimeField(null=True)
    # Removed because its App lost access, not by an admin, so it returns when the access does.
    is_withdrawn = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["connection", "external_id"], name="one_repository")
        ]

    @property
    def ref(self) -> RepositoryRef:
        return RepositoryRef(self.external_id, self.path)

    @property
    def full_name(self) -> str:
        return f"{self.connection.host}/{self.path}"

    @property
    def web_url(self) -> str:
        return f"{self.connection.web_url}/{self.path}"

    def issue_url(self, number: int) -> str:
        is_gitlab = self.connection.kind == ForgeKind.GITLAB
        return f"{self.web_url}{'/-' if is_gitlab else ''}/issues/{number}"

    @property
    def is_enforced(self) -> bool:
        return self.mode == Mode.ENFORCE and self.removed_at is None

    @property
    def posts_findings(self) -> bool:
        """Whether findings are posted in full. Otherwise the forge gets counts and a link."""
        return self.always_posts_findings or (bool(self.is_private) and not self.is_restricted)

    @property
    def needs_access_confirmed(self) -> bool:
        """False for a repository that is public and open to every account."""
        return not self.is_access_confirmed and (self.is_restricted or self.is_private is not False)


class FileRecord(models.Model):
    """How often a path has changed, been fixed, and held a bug."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="file_records")
    path = models.TextField()
    changes = models.PositiveIntegerField(default=0)
    fixes = models.PositiveIntegerField(default=0)
    bugs = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "path"], name="one_record_a_path")
        ]


class StoredSetupCheck(models.Model):
    """The last set-up check of a repository, stored so that pages need not call the forge."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="+")
    document = models.JSONField()
    checked_at = models.DateTimeField()

    class Meta:
        db_table = "reviewhub_forgesurvey"


class StoredReply(models.Model):
    """A cached forge reply and its ETag. Safe to delete."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="replies")
    # A hash of the request and of the credentials that made it.
    key = models.CharField(max_length=64)
    etag = models.TextField(blank=True)
    next_link = models.TextField(blank=True)
    compressed_body = models.BinaryField()
    used_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["connection", "key"], name="one_reply")]
        indexes = [models.Index(fields=["connection", "used_at"], name="replies_by_use")]
