from django.db import models

from reviewhub.config import clock
from reviewhub.models.checks import HumanCheck
from reviewhub.models.escapes import Escape
from reviewhub.models.fields import choices
from reviewhub.models.findings import Finding
from reviewhub.models.people import User
from reviewhub.models.pulls import Pull, Revision
from reviewhub.reviews.domain.findings import Severity
from reviewhub.second_checks.domain import SecondCheckState


class SecondCheck(models.Model):
    """Not a `HumanCheck`, so that nothing which counts checks or sign-offs can count it."""

    pull = models.OneToOneField(Pull, models.CASCADE, related_name="second_check")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    sign_off = models.ForeignKey(HumanCheck, models.CASCADE, related_name="+")
    state = models.CharField(
        max_length=16,
        choices=choices(SecondCheckState),
        default=SecondCheckState.UNASSIGNED.value,
        db_index=True,
    )
    drawn_at = models.DateTimeField(default=clock.now)
    # How many people have been asked.
    turns = models.PositiveSmallIntegerField(default=0)

    checker = models.ForeignKey(User, models.PROTECT, null=True, related_name="second_checks")
    asked_at = models.DateTimeField(null=True)
    # When they last opened an environment.
    visited_at = models.DateTimeField(null=True)
    # What they tried, in their words.
    account = models.TextField(blank=True)
    done_at = models.DateTimeField(null=True)

    def get_absolute_url(self) -> str:
        return f"/pulls/{self.pull_id}/second-check/"


class SecondFinding(models.Model):
    """Before the merge it is also filed as a finding. After it, a bug is a suggested escape."""

    second_check = models.ForeignKey(SecondCheck, models.CASCADE, related_name="findings")
    title = models.CharField(max_length=300)
    severity = models.CharField(max_length=16, choices=choices(Severity))
    steps = models.TextField(blank=True)
    finding = models.ForeignKey(Finding, models.SET_NULL, null=True, related_name="+")
    escape = models.ForeignKey(Escape, models.SET_NULL, null=True, related_name="second_findings")
    # The first check reported it too, so it was not missed.
    was_known = models.BooleanField(default=False)


class PullOpening(models.Model):
    """Someone has seen a pull, and so cannot check it blind. Kept only while that matters."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="openings")
    user = models.ForeignKey(User, models.CASCADE, related_name="pull_openings")
    opened_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pull", "user"], name="one_opening")]
