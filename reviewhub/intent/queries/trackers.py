"""The trackers, who may read each, and which of their tickets are due to be read."""

from datetime import datetime, timedelta

from django.db.models import F, Q, QuerySet

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries import access
from reviewhub.core.queries.access import Viewer
from reviewhub.models import Ticket, Tracker

SHORTEST_INTERVAL = timedelta(minutes=5)
# Caps polling for edits at about 600 tickets an hour, however many pulls are open.
INTERVAL_PER_TICKET = timedelta(seconds=6)


def in_full() -> QuerySet[Tracker]:
    return Tracker.objects.prefetch_related("teams").order_by("pk")


def by_project(viewer: Viewer | None = None) -> dict[str, Tracker]:
    trackers = access.trackers(viewer) if viewer else Tracker.objects.all()
    return {key: tracker for tracker in trackers for key in tracker.project_keys}


def addresses(trackers: dict[str, Tracker]) -> dict[str, str]:
    return {key: tracker.web_url for key, tracker in trackers.items()}


def watched(tracker: Tracker) -> QuerySet[Ticket]:
    is_linked = Q(linked_at__isnull=False, dismissed_at=None)
    return tracker.tickets.filter(
        Q(is_closing=True) | is_linked,
        pull__state=PullState.OPEN,
        pull__repository__removed_at=None,
    )


def due_keys(tracker: Tracker, repository_id: int, *, now: datetime) -> list[str]:
    """Those never asked for come first."""
    count = watched(tracker).values("reference").distinct().count()
    stale = now - max(SHORTEST_INTERVAL, count * INTERVAL_PER_TICKET)
    due = watched(tracker).filter(
        Q(asked_at=None) | Q(asked_at__lte=stale) | Q(is_awaited=True),
        pull__repository=repository_id,
    )
    ordered = due.order_by("-is_awaited", F("asked_at").asc(nulls_first=True))
    return list(dict.fromkeys(ordered.values_list("reference", flat=True)))
