from django.db import models

from reviewhub.config import clock
from reviewhub.models.fields import choices
from reviewhub.models.findings import Finding
from reviewhub.models.pulls import Revision
from reviewhub.models.recipes import RecipeVersion
from reviewhub.models.runners import Runner
from reviewhub.replays.domain.replay import ReplayResult
from reviewhub.replays.domain.rounds import RunRole


class ReplayRun(models.Model):
    """One finding's replay on one commit. It is removed when what is played changes."""

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="replay_runs")
    role = models.CharField(max_length=8, choices=choices(RunRole))
    # Empty until the forge has named the merge base.
    sha = models.CharField(max_length=64, blank=True)
    digest = models.CharField(max_length=64)
    # The pull's revision when it was asked for.
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    # Null where it is played against a host's preview.
    recipe_version = models.ForeignKey(RecipeVersion, models.CASCADE, null=True, related_name="+")
    requested_at = models.DateTimeField(default=clock.now)

    # Set once a runner has taken it.
    runner = models.ForeignKey(Runner, models.SET_NULL, null=True, related_name="replay_runs")
    started_at = models.DateTimeField(null=True)
    preview_url = models.TextField(blank=True)

    # Empty until it has finished.
    result = models.CharField(
        max_length=16, choices=choices(ReplayResult), blank=True, db_index=True
    )
    finished_at = models.DateTimeField(null=True)
    # Where it ended, from 1. Zero if no browser got to play it.
    step = models.PositiveIntegerField(default=0)
    step_words = models.TextField(blank=True)
    detail = models.TextField(blank=True)
    picture = models.BinaryField(default=b"")
    # Empty if there is no picture, or no longer.
    media_type = models.CharField(max_length=16, blank=True)

    # Of the comment that sends a wrong push back. Set while it may or may not have landed.
    sending_since = models.DateTimeField(null=True)
    # It was posted, or the forge refused it.
    is_announced = models.BooleanField(default=False)

    @property
    def outcome(self) -> ReplayResult | None:
        return ReplayResult(self.result) if self.result else None

    @property
    def was_not_played(self) -> bool:
        return bool(self.result) and not self.step
