"""The context processor for every page."""

from functools import cache

from django.http import HttpRequest

from reviewhub.forges import queries as forges
from reviewhub.gate.queries import gate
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
        "is_paused": gate.is_paused,
        "current_pause": gate.current_pause,
        "still_held": forges.still_held,
    }
