"""Whether the gate is paused."""

from datetime import datetime

from django.db.models import QuerySet

from reviewhub.config import clock
from reviewhub.models import Site
from reviewhub.queries.prepared import prepared


def current() -> Site | None:
    return next(iter(_paused(clock.now())), None)


@prepared
def _paused(now: datetime) -> QuerySet[Site]:
    return Site.objects.filter(is_paused=True, paused_until__gt=now)
