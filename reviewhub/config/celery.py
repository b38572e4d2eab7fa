"""The Celery app. Retries are stored in the job's row, so losing a message is harmless."""

from celery import Celery
from django.conf import settings

RUN_JOB = "reviewhub.run_work"
JOB_QUEUE = "reviewhub.work"
# A queue of its own, so that a backlog of work does not hold up polling and the sweep.
SCHEDULE_QUEUE = "reviewhub.schedule"

app = Celery("reviewhub", broker=settings.REDIS_URL)
app.conf.update(
    task_default_queue=JOB_QUEUE,
    task_ignore_result=True,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_prefetch_multiplier=1,
    # Celery would otherwise close Django's pool after every task, and each would connect anew.
    CELERY_DB_REUSE_MAX=10_000,
    worker_hijack_root_logger=False,
    # Remote control uses Redis's publish and subscribe, which spans database numbers.
    worker_enable_remote_control=False,
)
