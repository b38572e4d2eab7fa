"""Publishes pending jobs to Celery through Redis."""

from contextlib import suppress
from functools import cache

from django.conf import settings
from kombu import Connection, pools
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from reviewhub.config.celery import JOB_QUEUE, RUN_JOB, app

TIMEOUT_SECONDS = 0.3
# How long a message is believed to be still in the queue. A lost one is sent again after this.
QUEUED_SECONDS = 60
HEARTBEAT_KEY = "reviewhub:pulse"


def publish(job_id: int, *, delay_seconds: float = 0) -> None:
    if not delay_seconds:
        _redis().set(_queued_key(job_id), 1, ex=QUEUED_SECONDS)
    _send(job_id, delay_seconds)


def publish_unless_queued(job_id: int) -> None:
    if _redis().set(_queued_key(job_id), 1, ex=QUEUED_SECONDS, nx=True):
        _send(job_id, 0)


def is_drained() -> bool:
    return not _redis().exists(JOB_QUEUE)


def mark_taken(job_id: int) -> None:
    _redis().delete(_queued_key(job_id))


def record_heartbeat(timestamp: float) -> None:
    with suppress(RedisError):
        _redis().set(HEARTBEAT_KEY, timestamp)


def latest_heartbeat() -> float:
    """Zero if Redis has none, or does not answer."""
    with suppress(RedisError):
        if isinstance(stored := _redis().get(HEARTBEAT_KEY), bytes):
            return float(stored)
    return 0


def _queued_key(job_id: int) -> str:
    return f"reviewhub:queued:{job_id}"


def _send(job_id: int, delay_seconds: float) -> None:
    with pools.producers[_connection()].acquire(block=True, timeout=TIMEOUT_SECONDS) as producer:
        app.send_task(
            RUN_JOB,
            args=(job_id,),
            countdown=delay_seconds or None,
            producer=producer,
            retry=False,
        )


@cache
def _connection() -> Connection:
    return app.connection_for_write(
        settings.REDIS_URL,
        transport_options={
            "max_retries": 0,
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
        },
    )


@cache
def _redis() -> Redis:
    return Redis.from_url(
        settings.REDIS_URL,
        socket_timeout=TIMEOUT_SECONDS,
        socket_connect_timeout=TIMEOUT_SECONDS,
        retry=Retry(NoBackoff(), 0),
    )
