"""Threads that a job uses: lease renewal, and parallel requests to a forge."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from typing import TypeVar

from django.db import Error, connection

from reviewhub.core.actions import outbox
from reviewhub.core.adapters.errors import ForgeError
from reviewhub.models import PendingJob
from reviewhub.models.outbox import LEASE_SECONDS

logger = logging.getLogger(__name__)
RENEW_SECONDS = LEASE_SECONDS / 5
AT_ONCE = 6
TIMEOUT_SECONDS = 20
Subject = TypeVar("Subject")
Answer = TypeVar("Answer")


@contextmanager
def renewing_lease(job: PendingJob) -> Iterator[None]:
    ended = threading.Event()
    # With the context, the thread reads the same clock as the job.
    arguments = (_renew, job, ended)
    threading.Thread(target=copy_context().run, args=arguments, name="lease", daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def ask_in_parallel(
    subjects: Sequence[Subject], ask: Callable[[Subject], Answer]
) -> list[Answer | ForgeError]:
    """In the subjects' order. `ask` runs in other threads, so it must not use the database."""

    def answer(subject: Subject) -> Answer | ForgeError:
        try:
            return ask(subject)
        except ForgeError as error:
            return error

    pool = ThreadPoolExecutor(AT_ONCE)
    futures = [pool.submit(answer, subject) for subject in subjects]
    done, _ = wait(futures, timeout=TIMEOUT_SECONDS)
    pool.shutdown(wait=False, cancel_futures=True)
    late = ForgeError("The forge did not get to it in time. Try again.")
    return [future.result() if future in done else late for future in futures]


def _renew(job: PendingJob, ended: threading.Event) -> None:
    # A thread cannot be killed, so a hung job stops renewing its lease instead.
    deadline = time.monotonic() + outbox.LONGEST_JOB_SECONDS - LEASE_SECONDS
    while not ended.wait(RENEW_SECONDS) and time.monotonic() < deadline:
        try:
            outbox.renew(job)
        except Error as error:
            logger.warning("Could not renew the lease of %s %s: %s", job.kind, job.key, error)
        finally:
            connection.close()
