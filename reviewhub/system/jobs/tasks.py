"""The Celery tasks, and beat's schedule for them."""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery.signals import task_postrun
from django.conf import settings
from django.db import close_old_connections
from kombu.exceptions import KombuError
from redis import RedisError

from reviewhub.config import broker
from reviewhub.config.celery import RUN_JOB, SCHEDULE_QUEUE, app
from reviewhub.core.actions.outbox import LONGEST_JOB_SECONDS
from reviewhub.system.jobs import dispatch, schedule

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 2

# A job has to be over before its lease is, or a second worker would run it at the same time.
app.conf.update(
    task_soft_time_limit=LONGEST_JOB_SECONDS * 0.8, task_time_limit=LONGEST_JOB_SECONDS * 0.9
)


@app.task(name=RUN_JOB)
def run_job(job_id: int) -> None:
    """Ignore the id and run the most urgent due job: Redis has no priorities."""
    with _despite_redis():
        broker.mark_taken(job_id)
    if not dispatch.run_next():
        return
    with _despite_redis():
        # While a failing repository was limited to one worker, the others used up its messages.
        if broker.is_drained() and (next_id := dispatch.next_id()):
            broker.publish(next_id)


@task_postrun.connect
def _release_connection(**_: Any) -> None:
    # Returns a pooled connection, and drops a broken one.
    close_old_connections()


@contextmanager
def _despite_redis() -> Iterator[None]:
    try:
        yield
    except (RedisError, KombuError) as error:
        logger.warning("Redis failed; the sweep will make up for it: %s", error)


@app.task(name="reviewhub.sweep")
def sweep() -> None:
    """Publishes retries, ended leases, and rows whose message was lost."""
    # A message can die with the worker that fetched it, and leave its row marked as queued.
    publish = broker.publish if broker.is_drained() else broker.publish_unless_queued
    for job_id in dispatch.due_ids():
        publish(job_id)
    # For a container's health check. Workers take turns at the sweep, so each touches its own.
    (settings.DATA_DIR / f"worker-{socket.gethostname()}").touch()


@app.task(name="reviewhub.run_periodic")
def run_periodic(name: str) -> None:
    for periodic in schedule.periodic():
        if periodic.name == name:
            periodic.run()


def beat_schedule() -> dict[str, dict[str, Any]]:
    entries = {
        periodic.name: _every(periodic.seconds, run_periodic.name, periodic.name)
        for periodic in schedule.periodic()
    }
    return entries | {sweep.name: _every(SWEEP_SECONDS, sweep.name)}


def _every(seconds: float, task: str, *args: str) -> dict[str, Any]:
    # Ticks that piled up while no worker ran expire, so that they do not all run at once.
    options = {"queue": SCHEDULE_QUEUE, "expires": max(2 * seconds, 10)}
    return {"task": task, "args": args, "schedule": seconds, "options": options}
