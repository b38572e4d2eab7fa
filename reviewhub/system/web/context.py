"""The context processor for every page."""

from functools import cache

from django.http import HttpRequest

from reviewhub.core.queries import site as site_queries
from reviewhub.forges import queries as forges
from reviewhub.models import Contract
from reviewhub.reviews.web.companion import in_companion

_AREAS = {
    "": "queue",
    "pulls": "queue",
    "findings": "queue",
    "escapes": "reports",
    "setup": "settings",
}


def site(request: HttpRequest) -> dict[str, object]:
    first = request.path.split("/")[1]
    # Not called here, so only a template that shows them pays for the query.
    return {
        "area": _AREAS.get(first, first),
        "in_companion": in_companion(request),
        "has_contracts": cache(Contract.objects.exists),
        # A view that has read them already passes its own.
        "site_settings": cache(site_queries.current),
        "still_held": forges.still_held,
    }
