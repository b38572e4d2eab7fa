"""Wakes a worker when a job is enqueued."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

from django.conf import settings

logger = logging.getLogger(__name__)

# The embedded worker sleeps on this.
job_waiting = threading.Event()

# A delayed message waits in a worker's memory, so longer waits are left to the sweep.
LONGEST_DELAY_SECONDS = 10
# After a failure, skip Redis for this long, so that requests do not each wait for a time-out.
REST_SECONDS = 5
_resting_until = 0.0
_held: ContextVar[list[Callable[[], None]] | None] = ContextVar("held", default=None)


@contextmanager
def deferred() -> Iterator[list[Callable[[], None]]]:
    """Collects wake-ups, for the caller to send later."""
    held: list[Callable[[], None]] = []
    token = _held.set(held)
    try:
        yield held
    finally:
        _held.reset(token)


def announce(job_id: int, *, delay_seconds: float = 0) -> None:
    """Never raises: the job is already stored, and the periodic sweep will find it."""
    global _resting_until
    if (held := _held.get()) is not None:
        held.append(partial(announce, job_id, delay_seconds=delay_seconds))
        return
    if not settings.REDIS_URL:
        job_waiting.set()
        return
    if delay_seconds > LONGEST_DELAY_SECONDS or time.monotonic() < _resting_until:
        return
    # Imported here so that an installation without Redis never loads Celery.
    from reviewhub.config import broker

    try:
        broker.publish(job_id, delay_seconds=delay_seconds)
    except Exception as error:
        _resting_until = time.monotonic() + REST_SECONDS
        logger.warning("Could not publish job %s to Redis; the sweep will retry: %s", job_id, error)
