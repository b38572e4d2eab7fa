from django.db import models

from reviewhub.models.pulls import Pull
from reviewhub.models.repositories import Repository


class PreviewRules(models.Model):
    repository = models.OneToOneField(Repository, models.CASCADE, related_name="preview_rules")
    # Patterns for the environments whose visits count; empty for all.
    names = models.JSONField(default=list, blank=True)
    # Empty for any.
    domains = models.JSONField(default=list, blank=True)
    url_template = models.CharField(max_length=500, blank=True)


class Commenter(models.Model):
    """An account that announces previews. Until an admin trusts it, it is only a candidate."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="commenters")
    # In lower case.
    login = models.CharField(max_length=255)
    # The preview host that it speaks for, or else the label of the link to take.
    host = models.CharField(max_length=16, blank=True)
    link_label = models.CharField(max_length=100, blank=True)
    is_trusted = models.BooleanField(default=False)
    # The pull where a candidate was first seen.
    seen_on = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["repository", "login", "host", "link_label"], name="one_commenter"
            )
        ]


class PreviewReading(models.Model):
    """The previews last parsed from a pull's comments, cached to save requests."""

    pull = models.OneToOneField(Pull, models.CASCADE, related_name="preview_reading")
    previews = models.JSONField(default=list, blank=True)
    # When an edited comment last had them read.
    read_at = models.DateTimeField(null=True)
