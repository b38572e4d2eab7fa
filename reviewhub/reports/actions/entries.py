"""Keeping each pull's report entries in sync with its history."""

from collections import Counter
from collections.abc import Sequence
from datetime import tzinfo
from operator import attrgetter

from reviewhub.core.queries import site
from reviewhub.models import Pull, ReportEntry
from reviewhub.reports.actions import report_tallies
from reviewhub.reports.actions.report_tallies import Tallied
from reviewhub.reports.queries.history import histories
from reviewhub.reports.queries.records import entries_of

_content = attrgetter(*(f.attname for f in ReportEntry._meta.concrete_fields if not f.primary_key))
_tallied = attrgetter(*Tallied._fields)


def recount(pull: Pull) -> None:
    """The caller holds the repository's lock, and read the pull under it."""
    recount_each([pull])


def recount_each(pulls: Sequence[Pull]) -> None:
    if pulls:
        report_tallies.add(_update_entries(pulls, site.time_zone()))


def _update_entries(pulls: Sequence[Pull], zone: tzinfo) -> Counter[Tallied]:
    """Writes only the difference, and returns it."""
    held = {_content(each): each for each in ReportEntry.objects.filter(pull__in=pulls)}
    due = [entry for history in histories(pulls) for entry in entries_of(history, zone)]
    new = [each for each in due if not held.pop(_content(each), None)]
    if held:
        ReportEntry.objects.filter(pk__in=[each.pk for each in held.values()]).delete()
    ReportEntry.objects.bulk_create(new)
    difference = Counter(Tallied(*_tallied(each)) for each in new)
    difference.subtract(Tallied(*_tallied(each)) for each in held.values())
    return difference
