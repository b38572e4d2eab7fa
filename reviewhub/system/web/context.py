"""The context processor for every page."""

from functools import cache, partial

from django.db.models import Exists
from django.http import HttpRequest

from reviewhub.forges import queries as forges
from reviewhub.gate.queries import gate
from reviewhub.models import Contract, User
from reviewhub.reviews.web.companion import in_companion

_AREAS = {"": "queue", "pulls": "queue", "escapes": "reports", "setup": "settings"}


def site(request: HttpRequest) -> dict[str, object]:
    first = request.path.split("/")[1]
    # Not called here, so only a template that shows the banner pays for the query.
    return {
        "area": _AREAS.get(first, first),
        "in_companion": in_companion(request),
        "frame": cache(partial(_frame, request)),
        "current_pause": gate.current_pause,
        "still_held": forges.still_held,
    }


def _frame(request: HttpRequest) -> dict[str, object]:
    """What the page's frame shows only when it is in use, in one query."""
    viewer = User.objects.filter(pk=request.user.pk or 0)
    rows = viewer.values(
        is_paused=Exists(gate.pauses_in_force()), has_contracts=Exists(Contract.objects.all())
    )
    return dict(rows.first() or {})
