from django.db import models

from reviewhub.models.repositories import Repository


class CodeOwnersFile(models.Model):
    """A copy of the default branch's CODEOWNERS. Safe to delete."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="code_owners_file")
    sha = models.CharField(max_length=64, blank=True)
    # Empty if there is no such file.
    text = models.TextField(blank=True)
    read_at = models.DateTimeField()
