"""Threads of the serving process, for jobs that the regular workers are too busy to take.

There is a fixed number of regular workers, embedded or Celery's, and a slow forge can hold them
all. A gate must close all the same.
"""

import threading
import time

from django.conf import settings
from django.db import connection

from reviewhub.core.actions import outbox
from reviewhub.server.embedded_worker import survive
from reviewhub.sync import jobs as sync
from reviewhub.system.jobs import dispatch

LOOK_SECONDS = 0.25


class SpareWorkers:
    def __init__(self) -> None:
        self._stopping, self._wake = threading.Event(), threading.Event()
        self._busy: dict[outbox.WaitingJob, threading.Thread] = {}
        self._watcher = threading.Thread(target=self._watch, name="spare-workers", daemon=True)

    def start(self) -> None:
        self._watcher.start()

    def stop(self, *, deadline: float) -> None:
        self._stopping.set()
        self._wake.set()
        self._watcher.join(max(0, deadline - time.monotonic()))
        for thread in self._busy.copy().values():
            thread.join(max(0, deadline - time.monotonic()))

    def _watch(self) -> None:
        polled_at = time.monotonic()
        while not self._stopping.is_set():
            self._wake.clear()
            if settings.REDIS_URL and 0 < settings.POLL_SECONDS < time.monotonic() - polled_at:
                polled_at = time.monotonic()
                survive(sync.enqueue_late_polls)
            survive(self._take_starved_jobs)
            self._wake.wait(LOOK_SECONDS)
        connection.close()

    def _take_starved_jobs(self) -> None:
        for job in outbox.starved(besides=self._busy.copy()):
            thread = threading.Thread(target=self._run, args=(job,), name="spare", daemon=True)
            self._busy[job] = thread
            thread.start()

    def _run(self, job: outbox.WaitingJob) -> None:
        has_run = survive(lambda: dispatch.run(job.id, is_spare=True))
        del self._busy[job]
        if has_run:
            self._wake.set()
        connection.close()
