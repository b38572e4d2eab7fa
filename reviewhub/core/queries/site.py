"""Settings for the whole installation."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from reviewhub.models import Site


def current() -> Site:
    """Returns the defaults if nothing has been saved."""
    return Site.objects.order_by("pk").first() or Site()


def time_zone() -> ZoneInfo:
    return ZoneInfo(current().time_zone)


@cache
def time_zone_names() -> tuple[str, ...]:
    # These two mean another zone, or none, on the next machine.
    return tuple(sorted(available_timezones() - {"localtime", "Factory"}))
