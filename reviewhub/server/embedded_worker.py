"""Background work on threads of the serving process, for an installation without Redis."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import close_old_connections, connection

from reviewhub.config import heartbeat, wake
from reviewhub.system.jobs import dispatch, schedule

logger = logging.getLogger(__name__)

THREADS = 3
# Nothing wakes the worker for retries, or for jobs enqueued by another process.
IDLE_SECONDS = 1


class EmbeddedWorker:
    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._run_jobs, name="jobs", daemon=True)
            for _ in range(THREADS)
        ] + [
            threading.Thread(target=self._repeat, args=(job,), name=job.name, daemon=True)
            for job in schedule.periodic()
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self, *, deadline: float) -> None:
        """A job that outlasts the deadline keeps its row, and runs again when its lease ends."""
        self._stopping.set()
        wake.job_waiting.set()
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _run_jobs(self) -> None:
        while not self._stopping.is_set():
            heartbeat.beat()
            if not survive(dispatch.run_next) and not self._stopping.is_set():
                wake.job_waiting.wait(IDLE_SECONDS)
                # Cleared before the next look, so that a row announced meanwhile is seen.
                wake.job_waiting.clear()
        connection.close()

    def _repeat(self, job: schedule.Periodic) -> None:
        while True:
            survive(job.run)
            if self._stopping.wait(job.seconds):
                break
        connection.close()


def survive(step: Callable[[], bool | None]) -> bool:
    try:
        try:
            return bool(step())
        finally:
            # Returns a pooled connection, and drops a broken one.
            close_old_connections()
    except Exception:
        logger.exception("Background work failed, and will be tried again")
        return False
