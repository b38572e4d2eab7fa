"""Counts the whole report again, to compare with what was kept step by step."""

from reviewhub.models import Pull, ReportEntry, Repository
from reviewhub.reports.actions import entries, report_tallies


def recount_all():
    ReportEntry.objects.all().delete()
    entries.recount_each(list(Pull.objects.all()))
    for repository in Repository.objects.all():
        report_tallies.rebuild(repository_id=repository.pk)
