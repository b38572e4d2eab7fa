from django.db import models

from reviewhub.models.repositories import Repository


class StoredSetupCheck(models.Model):
    """What the forge last said of a repository's set-up, so that no page has to ask it."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="+")
    document = models.JSONField()
    checked_at = models.DateTimeField()

    class Meta:
        db_table = "reviewhub_forgesurvey"
