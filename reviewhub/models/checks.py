from django.db import models

from reviewhub.config import clock
from reviewhub.core.domain.checks import Answer, CheckState, Independence
from reviewhub.core.domain.tiers import Grade
from reviewhub.models.environments import Environment
from reviewhub.models.fields import choices
from reviewhub.models.people import User
from reviewhub.models.pulls import Pull, Revision


class HumanCheck(models.Model):
    pull = models.ForeignKey(Pull, models.CASCADE, related_name="human_checks")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="human_checks")
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="human_checks")
    state = models.CharField(
        max_length=20, choices=choices(CheckState), default=CheckState.STARTED.value
    )
    started_at = models.DateTimeField(default=clock.now)
    # Time with the page in focus plus time in the environment.
    seconds = models.FloatField(default=0)
    # The items whose OK was confirmed from an earlier revision in one press, not given anew.
    confirmed_keys = models.JSONField(default=list)
    # When the reviewer last opened the merge base.
    before_opened_at = models.DateTimeField(null=True)

    # Frozen when it is submitted.
    submitted_at = models.DateTimeField(null=True, db_index=True)
    # Orders it among the pull's events (see `Pull.next_sequence`). Set with `submitted_at`.
    sequence = models.PositiveIntegerField(default=0)
    tier = models.CharField(max_length=30, blank=True)
    grade = models.CharField(max_length=16, choices=choices(Grade), default=Grade.NONE.value)
    had_environment = models.BooleanField(default=False)
    independence = models.CharField(
        max_length=24, choices=choices(Independence), default=Independence.UNKNOWN.value
    )
    intent_digest = models.CharField(max_length=64, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["revision", "reviewer"],
                condition=models.Q(submitted_at=None),
                name="one_started_check",
            )
        ]


class CheckItem(models.Model):
    """A question as it was copied into a check, with its answer."""

    human_check = models.ForeignKey(HumanCheck, models.CASCADE, related_name="items")
    key = models.CharField(max_length=12)
    text = models.TextField()
    source = models.TextField(blank=True)
    required = models.BooleanField()
    answer = models.CharField(max_length=8, choices=choices(Answer), blank=True)
    note = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]


class Visit(models.Model):
    human_check = models.ForeignKey(HumanCheck, models.CASCADE, related_name="visits")
    # Null for a local run or copy.
    environment = models.ForeignKey(Environment, models.SET_NULL, null=True, related_name="visits")
    environment_name = models.CharField(max_length=100, blank=True)
    url = models.TextField(blank=True)
    grade = models.CharField(max_length=16, choices=choices(Grade))
    # `reviewhub try` served it on the reviewer's machine.
    is_local_copy = models.BooleanField(default=False)
    # False when the environment was not on offer.
    counts = models.BooleanField()
    # The environment named no commit, so its build was taken on trust.
    build_unverified = models.BooleanField(default=False)
    # It was on offer only because a reviewer had confirmed its build.
    build_confirmed = models.BooleanField(default=False)
    # The probe found another commit there.
    build_was_wrong = models.BooleanField(default=False)
    opened_at = models.DateTimeField(default=clock.now)
    away_seconds = models.FloatField(default=0)
    # For a local run: what the reviewer ran and saw.
    account = models.TextField(blank=True)

    # What the probe reported.
    active_seconds = models.FloatField(default=0)
    clicks = models.PositiveIntegerField(default=0)
    pages = models.JSONField(default=list, blank=True)
    errors = models.JSONField(default=list, blank=True)
    probe_sha = models.TextField(blank=True)
    # The active seconds already credited to time away from the page, and so to the check.
    credited_seconds = models.FloatField(default=0)
    # A visit has a token until it is exchanged, then a key.
    token_hash = models.CharField(max_length=64, blank=True, db_index=True)
    key_hash = models.CharField(max_length=64, blank=True, db_index=True)


class Waiver(models.Model):
    pull = models.ForeignKey(Pull, models.CASCADE, related_name="waivers")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    lead = models.ForeignKey(User, models.PROTECT, related_name="+")
    reason = models.TextField()
    given_at = models.DateTimeField(default=clock.now)
    # Orders it among the pull's events (see `Pull.next_sequence`). Set with `given_at`.
    sequence = models.PositiveIntegerField(default=0)
