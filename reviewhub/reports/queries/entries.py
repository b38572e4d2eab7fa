from django.db.models import QuerySet

from reviewhub.core.queries import access
from reviewhub.models import ReportEntry, Repository
from reviewhub.reports.domain.figures import COUNTED_LATER, Figure
from reviewhub.reports.queries.filters import ReportFilters


def counted(viewer: access.Viewer, filters: ReportFilters, figure: Figure) -> QuerySet[ReportEntry]:
    """Exactly what the figure counts in the period."""
    until = filters.until
    if figure in COUNTED_LATER:
        until = min(until, filters.last_mature_merge)
    return selected(viewer, filters).filter(figure=figure, day__range=(filters.since, until))


def has_any_check(viewer: access.Viewer) -> bool:
    """Or a catch, on any day and any pull that the viewer may see."""
    return ReportEntry.objects.filter(
        figure__in=(Figure.CHECKS, Figure.CATCHES), repository__in=access.repositories(viewer)
    ).exists()


def selected(viewer: access.Viewer, filters: ReportFilters) -> QuerySet[ReportEntry]:
    """Of every figure and day."""
    found = ReportEntry.objects.filter(repository__in=repositories(viewer, filters))
    if not (filters.everyone or filters.agent):
        found = found.exclude(agent="")
    if filters.reviewer_ids is not None:
        found = found.filter(reviewer__in=filters.reviewer_ids)
    wanted = {
        "agent": filters.agent.lower(),
        "tier": filters.tier,
        "checker": filters.checker,
        "mutation": filters.mutation,
    }
    return found.filter(**{column: value for column, value in wanted.items() if value})


def repositories(viewer: access.Viewer, filters: ReportFilters) -> QuerySet[Repository]:
    visible = access.repositories(viewer)
    return visible.filter(pk=filters.repository_id) if filters.repository_id else visible
