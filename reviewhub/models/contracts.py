from django.db import models

from reviewhub.config import clock
from reviewhub.models.findings import Finding
from reviewhub.models.people import User
from reviewhub.models.pulls import Pull
from reviewhub.models.repositories import Repository


class CriticalPath(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="critical_paths")
    pattern = models.CharField(max_length=300)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "pattern"], name="one_critical_path")
        ]


class Contract(models.Model):
    """A property test, a check of a formal spec or a replay. It is a draft until it is signed."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="contracts")
    name = models.CharField(max_length=200)
    requirement = models.TextField()
    kind = models.CharField(max_length=16, blank=True)
    guards = models.JSONField(default=list)
    file = models.TextField(blank=True)
    # How its cases are named in test reports.
    tests = models.JSONField(default=list)
    # For a finding's replay: the test as it was drafted, to commit as `file`.
    drafted_test = models.TextField(blank=True, default="")
    drafted_from = models.ForeignKey(Finding, models.SET_NULL, null=True, related_name="contracts")
    drafted_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    drafted_at = models.DateTimeField(default=clock.now)
    retired_at = models.DateTimeField(null=True)

    def get_absolute_url(self) -> str:
        return f"/contracts/{self.pk}/"

    @property
    def missing(self) -> str:
        """What it lacks to be signed, in words."""
        parts = {"a file": self.file, "a test name": self.tests, "a path to guard": self.guards}
        return " and ".join(words for words, value in parts.items() if not value)


class Signature(models.Model):
    contract = models.ForeignKey(Contract, models.CASCADE, related_name="signatures")
    signer = models.ForeignKey(User, models.PROTECT, related_name="+")
    # Git's id of the file's content, and the commit where the signer read it.
    blob = models.CharField(max_length=64)
    sha = models.CharField(max_length=64)
    # Not the contract's own file when the pull renamed it.
    path = models.CharField(max_length=500, default="")
    # Null when it was signed on the default branch.
    pull = models.ForeignKey(Pull, models.PROTECT, null=True, related_name="+")
    signed_at = models.DateTimeField(default=clock.now)
    # The contract's requirement, file or tests changed afterwards.
    has_lapsed = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]


class DefaultHead(models.Model):
    """The default branch's head, as last read for signing a contract."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="+")
    # Empty when there is no such branch.
    sha = models.CharField(max_length=64, blank=True)
    read_at = models.DateTimeField(default=clock.now)


class FileVersion(models.Model):
    """A contract's file at one commit, as read from the forge."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="file_versions")
    sha = models.CharField(max_length=64)
    path = models.CharField(max_length=500)
    # Empty when the commit has no such file.
    blob = models.CharField(max_length=64, blank=True)
    # Kept on one row for each blob, and on none if the file is not text or is too large.
    text = models.TextField(blank=True)
    # Null while the read is pending.
    read_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "sha", "path"], name="one_file_version")
        ]
