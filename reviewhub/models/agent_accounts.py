"""Agents' self-tests and replies to findings. Neither counts as a check."""

from django.db import models

from reviewhub.config import clock
from reviewhub.evidence.domain.pull_evidence import SelfTestResult
from reviewhub.models.fields import choices
from reviewhub.models.findings import Finding
from reviewhub.models.repositories import Repository


class SelfTest(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="self_tests")
    sha = models.CharField(max_length=64)
    result = models.CharField(max_length=16, choices=choices(SelfTestResult))
    summary = models.TextField()
    steps = models.JSONField(default=list)
    links = models.JSONField(default=list)
    sent_by = models.CharField(max_length=100)
    received_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "sha"], name="one_self_test")]


class FindingReply(models.Model):
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="replies")
    # The commit that is said to fix it.
    sha = models.CharField(max_length=64)
    text = models.TextField(blank=True)
    sent_by = models.CharField(max_length=100)
    received_at = models.DateTimeField(default=clock.now)
