from django.db import models

from reviewhub.models.checks import HumanCheck, Waiver
from reviewhub.models.escapes import Escape
from reviewhub.models.findings import Finding
from reviewhub.models.people import User
from reviewhub.models.pulls import Pull
from reviewhub.models.repositories import Repository


class ReportEntry(models.Model):
    """One fact that a report figure counts. A number and its list are read from the same rows."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="report_entries")
    figure = models.CharField(max_length=32)
    part = models.CharField(max_length=24, blank=True)
    value = models.FloatField(default=0)
    at = models.DateTimeField()
    # In the site's time zone.
    day = models.DateField()

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+", db_index=False)
    agent = models.CharField(max_length=50, blank=True)
    tier = models.CharField(max_length=30, blank=True)
    mutation = models.CharField(max_length=8, blank=True)
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    checker = models.CharField(max_length=16, blank=True)

    # What a list shows beside the pull. None of these is ever deleted.
    human_check = models.ForeignKey(
        HumanCheck, models.DO_NOTHING, null=True, related_name="+", db_index=False
    )
    finding = models.ForeignKey(
        Finding, models.DO_NOTHING, null=True, related_name="+", db_index=False
    )
    escape = models.ForeignKey(
        Escape, models.DO_NOTHING, null=True, related_name="+", db_index=False
    )
    waiver = models.ForeignKey(
        Waiver, models.DO_NOTHING, null=True, related_name="+", db_index=False
    )

    class Meta:
        indexes = [
            # The columns after the day let a report that tallies cannot serve skip the table.
            models.Index(
                fields=[
                    *("figure", "day", "part", "value"),
                    *("tier", "agent", "repository", "reviewer", "checker", "mutation"),
                ],
                name="entry_by_figure",
            )
        ]


class ReportTally(models.Model):
    """A roll-up: how many entries of a span of days have the same figure, part and value.

    Each belongs to one repository, whose lock serialises its writers.
    """

    # Encoded as in reports/domain/spans.py.
    span = models.IntegerField()
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+", db_index=False)
    is_agent_work = models.BooleanField()
    tier = models.CharField(max_length=30, blank=True)
    figure = models.CharField(max_length=32)
    part = models.CharField(max_length=24, blank=True)
    # A whole second or score, for medians and ranks; otherwise 0.
    value = models.BigIntegerField()

    count = models.BigIntegerField()
    check_microseconds = models.BigIntegerField()

    class Meta:
        constraints = [
            # In the order in which the report groups them.
            models.UniqueConstraint(
                fields=["span", "tier", "figure", "part", "value", "repository", "is_agent_work"],
                name="one_tally",
            )
        ]
