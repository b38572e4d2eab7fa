"""The report's time zone, its break-even rate, and where its digest goes."""

from django.db import transaction

from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import site as site_queries
from reviewhub.models import User
from reviewhub.reports.actions import recounting

LOWEST_BREAK_EVEN, HIGHEST_BREAK_EVEN = 0.1, 50


@transaction.atomic
def set_report_settings(
    *, time_zone: str, break_even_percent: float, digest_to_channels: bool, actor: User
) -> None:
    if time_zone not in site_queries.time_zone_names():
        raise Refused(f"There is no time zone {time_zone!r}. Give one such as Europe/Paris.")
    if not LOWEST_BREAK_EVEN <= break_even_percent <= HIGHEST_BREAK_EVEN:
        raise Refused(f"The break-even rate is from {LOWEST_BREAK_EVEN}% to {HIGHEST_BREAK_EVEN}%.")
    site = locks.site()
    if time_zone != site.time_zone:
        summary = f"changed the report's time zone from {site.time_zone} to {time_zone}"
        audit.record("reports.time_zone_set", summary, actor=actor)
        recounting.owe_every_pull()
    if break_even_percent != site.break_even_percent:
        change = f"from {site.break_even_percent:g}% to {break_even_percent:g}%"
        audit.record("reports.break_even_set", f"changed the break-even rate {change}", actor=actor)
    if digest_to_channels != site.digest_to_channels:
        summary = f"turned {'on' if digest_to_channels else 'off'} the digest in shared channels"
        audit.record("reports.digest_set", summary, actor=actor)
    site.time_zone, site.break_even_percent = time_zone, break_even_percent
    site.digest_to_channels = digest_to_channels
    site.save(update_fields=["time_zone", "break_even_percent", "digest_to_channels"])
