"""The workers' heartbeat. Kept in memory or Redis, to avoid database writes."""

from django.conf import settings

from reviewhub.config import clock

# None until a server starts or Redis is asked.
_latest: float | None = None


def expect() -> None:
    """The server's start counts as the first beat, which gives workers time to follow it."""
    global _latest
    _latest = _now()


def beat() -> None:
    if settings.REDIS_URL:
        # Imported here so that an installation without Redis never loads Celery.
        from reviewhub.config import broker

        broker.record_heartbeat(_now())
    elif _latest is not None:
        expect()


def silent_seconds() -> float:
    """Without Redis, only the server itself can tell. Any other process gets zero."""
    global _latest
    now = _now()
    if settings.REDIS_URL:
        from reviewhub.config import broker

        # Kept here too, so that a Redis that was just emptied does not look like a long silence.
        _latest = min(_latest or 0, broker.latest_heartbeat(), key=lambda beat: abs(now - beat))
    # Ignore a heartbeat from before the clock was set back.
    return 0 if _latest is None else abs(now - _latest)


def _now() -> float:
    return clock.now().timestamp()
