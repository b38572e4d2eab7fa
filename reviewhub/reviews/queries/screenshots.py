"""Screenshots, which whoever may see their finding may see."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from reviewhub.core.queries import access
from reviewhub.models.screenshots import Screenshot


def without_content() -> QuerySet[Screenshot]:
    return Screenshot.objects.defer("content").order_by("pk")


def screenshot_or_404(viewer: access.Viewer, screenshot_id: int) -> Screenshot:
    visible = without_content().filter(finding__in=access.findings(viewer))
    return get_object_or_404(visible, pk=screenshot_id)
