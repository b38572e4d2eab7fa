from django.db import models

from reviewhub.config import clock
from reviewhub.models.fields import choices
from reviewhub.models.people import User
from reviewhub.models.pulls import Pull, Revision
from reviewhub.models.recipes import RecipeVersion
from reviewhub.models.repositories import Repository
from reviewhub.models.tokens import ApiToken
from reviewhub.recipes.domain.scheduling import SILENT_AFTER, JobState, Purpose


class Runner(models.Model):
    # Null for the server itself, which serves static recipes that have no build.
    token = models.ForeignKey(ApiToken, models.CASCADE, null=True, related_name="runners")
    external_id = models.CharField(max_length=32)
    name = models.CharField(max_length=100)
    address = models.CharField(max_length=255)
    capacity = models.PositiveIntegerField()
    engine = models.CharField(max_length=100, blank=True)
    unenforced = models.JSONField(default=list, blank=True)
    # Why its address was refused.
    refusal = models.TextField(blank=True)
    seen_at = models.DateTimeField(default=clock.now)
    # When its silence was noticed. After the server's own outage, every runner looks silent.
    missed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["token", "external_id"], name="one_runner")]

    @property
    def is_alive(self) -> bool:
        if self.token is None:
            return True
        is_accepted = not self.refusal and self.token.revoked_at is None
        return is_accepted and clock.age(self.seen_at) < SILENT_AFTER


class CommitArchive(models.Model):
    """A commit's files as a tar.gz. In the database, which the web process and workers share."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="archives")
    sha = models.CharField(max_length=64)
    # Zero until every part is stored.
    size = models.PositiveIntegerField(default=0)
    failure = models.TextField(blank=True)
    # Kept until then even if no job needs it.
    kept_until = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "sha"], name="one_archive")]

    @property
    def is_ready(self) -> bool:
        return self.size > 0


class ArchivePart(models.Model):
    archive = models.ForeignKey(CommitArchive, models.CASCADE, related_name="parts")
    content = models.BinaryField()


class EnvironmentJob(models.Model):
    """One commit to build and serve by a recipe. Each start has a new id and a new label."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="environment_jobs")
    purpose = models.CharField(max_length=16, choices=choices(Purpose))
    # Both are null for a trial.
    pull = models.ForeignKey(Pull, models.CASCADE, null=True, related_name="environment_jobs")
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    recipe_version = models.ForeignKey(RecipeVersion, models.CASCADE, related_name="+")
    # Empty until the forge has named the merge base, or the default branch's head.
    sha = models.CharField(max_length=64, blank=True)
    state = models.CharField(max_length=16, choices=choices(JobState), db_index=True)
    state_since = models.DateTimeField(default=clock.now)
    # Somebody pressed Start, as opposed to a start ahead of time.
    is_requested = models.BooleanField(default=False)
    # Null until somebody opens it.
    used_at = models.DateTimeField(null=True)
    log = models.TextField(blank=True)
    failure = models.TextField(blank=True)

    # Set only while it is building or ready.
    runner = models.ForeignKey(Runner, models.SET_NULL, null=True, related_name="jobs")
    archive = models.ForeignKey(CommitArchive, models.SET_NULL, null=True, related_name="jobs")
    label = models.CharField(max_length=63, blank=True, db_index=True)
    origin = models.TextField(blank=True)

    @property
    def is_starting(self) -> bool:
        return self.state in (JobState.WAITING, JobState.BUILDING)

    @property
    def is_ready(self) -> bool:
        return self.state == JobState.READY

    @property
    def has_failed(self) -> bool:
        return self.state in (JobState.FAILED, JobState.UNSERVED)

    @property
    def is_fork(self) -> bool:
        return self.pull is not None and self.pull.is_fork


class ForkApproval(models.Model):
    """A lead's permission to run one commit of a fork's pull."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="fork_approvals")
    sha = models.CharField(max_length=64)
    lead = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pull", "sha"], name="one_fork_approval")]
