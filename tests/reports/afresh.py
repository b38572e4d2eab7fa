"""Counts the whole report again, to compare with what was kept step by step."""

from django.db.models import Count

from reviewhub.actions import report_entries, report_tallies
from reviewhub.actions.report_tallies import Tallied
from reviewhub.models import Pull, ReportEntry, ReportTally


def recount_all():
    ReportEntry.objects.all().delete()
    report_entries.recount_each(list(Pull.objects.all()))
    ReportTally.objects.all().delete()
    rows = ReportEntry.objects.values_list(*Tallied._fields).annotate(count=Count("*"))
    report_tallies.add({Tallied(*row[:-1]): row[-1] for row in rows})
