"""Whether the gate is paused."""

from datetime import datetime

from reviewhub.config import clock
from reviewhub.models import Site


def current() -> Site | None:
    return Site.objects.filter(is_paused=True, paused_until__gt=clock.now()).first()


def as_of(moment: datetime) -> Site | None:
    return Site.objects.filter(paused_at__lte=moment, paused_until__gt=moment).first()
