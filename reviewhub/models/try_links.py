from django.db import models

from reviewhub.config import clock
from reviewhub.models.checks import Visit
from reviewhub.models.people import User
from reviewhub.models.pulls import Revision
from reviewhub.models.recipes import RecipeVersion


class TryLink(models.Model):
    """Lets `reviewhub try` make one visit, for one reviewer and one revision."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    reviewer = models.ForeignKey(User, models.CASCADE, related_name="+")
    recipe_version = models.ForeignKey(RecipeVersion, models.CASCADE, related_name="+")
    # It has a token until that is exchanged, then a key.
    token_hash = models.CharField(max_length=64, blank=True, db_index=True)
    key_hash = models.CharField(max_length=64, blank=True, db_index=True)
    created_at = models.DateTimeField(default=clock.now)


class Transcript(models.Model):
    """What a recorded shell visit showed. Kept apart, since a pull's page reads every visit."""

    visit = models.OneToOneField(Visit, models.CASCADE, related_name="transcript")
    text = models.TextField()
