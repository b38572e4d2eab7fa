"""What every page is given."""

from django.http import HttpRequest

from reviewhub.forges.queries import forge_problems
from reviewhub.gate.queries import pauses

_AREAS = {"": "queue", "pulls": "queue", "escapes": "reports", "setup": "settings"}


def site(request: HttpRequest) -> dict[str, object]:
    first = request.path.split("/")[1]
    # Not called here, so only a template that shows the banner pays for the query.
    return {
        "area": _AREAS.get(first, first),
        "current_pause": pauses.current,
        "still_held": forge_problems.still_held,
    }
