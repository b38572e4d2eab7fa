from django.db import models

from reviewhub.config import clock
from reviewhub.models.checks import HumanCheck
from reviewhub.models.fields import choices
from reviewhub.models.people import User
from reviewhub.models.pulls import Pull, Revision
from reviewhub.reviews.domain.expectations import Expectation
from reviewhub.reviews.domain.findings import FindingKind, FindingState, SeenIn, Severity
from reviewhub.reviews.domain.recordings import PointedElement, WindowSize


class Finding(models.Model):
    pull = models.ForeignKey(Pull, models.CASCADE, related_name="findings")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="findings")
    # Null for one from a second check.
    human_check = models.ForeignKey(HumanCheck, models.CASCADE, null=True, related_name="findings")
    finder = models.ForeignKey(User, models.PROTECT, related_name="findings")
    title = models.CharField(max_length=300)
    steps = models.TextField(blank=True)
    expected = models.TextField(blank=True)
    actual = models.TextField(blank=True)
    # Where the finder last was in the environment, and the errors there, as the probe told.
    page = models.TextField(blank=True, default="")
    errors = models.JSONField(default=list)
    # What the finder kept of the probe's draft, in the shapes of `reviews.domain.recordings`.
    # `steps` holds the same steps in words.
    recorded_steps = models.JSONField(default=list)
    element = models.JSONField(null=True)
    # What `element` should do, as the finder said: see `reviews.domain.expectations`.
    expectation = models.JSONField(null=True)
    window = models.JSONField(null=True)
    failed_requests = models.JSONField(default=list)
    kind = models.CharField(max_length=16, choices=choices(FindingKind))
    severity = models.CharField(max_length=16, choices=choices(Severity))
    seen_in = models.CharField(max_length=16, choices=choices(SeenIn))
    raised_at = models.DateTimeField(default=clock.now, db_index=True)

    state = models.CharField(
        max_length=16, choices=choices(FindingState), default=FindingState.OPEN.value
    )
    # When it was raised or last reopened; a waiver older than this does not cover it.
    opened_at = models.DateTimeField(default=clock.now)
    # Orders it among the pull's events (see `Pull.next_sequence`). Set with `opened_at`.
    sequence = models.PositiveIntegerField(default=0)
    resolved_at = models.DateTimeField(null=True)
    resolved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    resolution = models.TextField(blank=True)

    @property
    def is_open(self) -> bool:
        return self.state == FindingState.OPEN

    @property
    def is_blocker(self) -> bool:
        return self.severity == Severity.BLOCKER

    @property
    def pointed_element(self) -> PointedElement | None:
        return PointedElement.model_validate(self.element) if self.element else None

    @property
    def element_in_words(self) -> str:
        return str(self.pointed_element or "")

    @property
    def stated_expectation(self) -> Expectation | None:
        return Expectation.model_validate(self.expectation) if self.expectation else None

    @property
    def expectation_in_words(self) -> str:
        stated, element = self.stated_expectation, self.pointed_element
        return stated.in_words(element) if stated and element else ""

    @property
    def window_in_words(self) -> str:
        return str(WindowSize.model_validate(self.window)) if self.window else ""


class Screenshot(models.Model):
    """In the database, where every web process and every backup finds it."""

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="screenshots")
    content = models.BinaryField()
    media_type = models.CharField(max_length=16)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
