"""Keeping a running job's lease, so that only a dead worker's runs out."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context

from django.db import Error, connection

from reviewhub.core.actions import work
from reviewhub.models import Work
from reviewhub.models.work import LEASE_SECONDS

logger = logging.getLogger(__name__)

RENEW_SECONDS = LEASE_SECONDS / 5


@contextmanager
def kept(job: Work) -> Iterator[None]:
    ended = threading.Event()
    # With the context, the thread reads the same clock as the job.
    arguments = (_renew, job, ended)
    threading.Thread(target=copy_context().run, args=arguments, name="lease", daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _renew(job: Work, ended: threading.Event) -> None:
    # A thread cannot be killed, so a job that hangs has to give up its row instead.
    deadline = time.monotonic() + work.LONGEST_JOB_SECONDS - LEASE_SECONDS
    while not ended.wait(RENEW_SECONDS) and time.monotonic() < deadline:
        try:
            work.renew(job)
        except Error as error:
            logger.warning("Could not renew the lease of %s %s: %s", job.kind, job.key, error)
        finally:
            connection.close()
