import os
import signal
import sys
from typing import Any

from celery import signals
from celery.beat import PersistentScheduler
from django.conf import settings

from reviewhub.config import heartbeat, logs
from reviewhub.config.celery import JOB_QUEUE, SCHEDULE_QUEUE, app
from reviewhub.config.errors import CannotStart
from reviewhub.server import database
from reviewhub.system.jobs import tasks


def run_worker(*, concurrency: int) -> None:
    _prepare()
    app.worker_main(
        [
            "--quiet",
            "worker",
            f"--concurrency={concurrency}",
            f"--queues={JOB_QUEUE},{SCHEDULE_QUEUE}",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )


class SteadyScheduler(PersistentScheduler):
    """Celery's own would send nothing for an hour if the clock were set back by one."""

    def tick(self, *args: Any, **options: Any) -> Any:
        now = self.app.now()
        if ahead := [each for each in self.schedule.values() if (each.last_run_at or now) > now]:
            for entry in ahead:
                entry.last_run_at = now
            self.populate_heap()
        return super().tick(*args, **options)


def run_beat() -> None:
    _prepare()
    app.conf.beat_scheduler = f"{__name__}:{SteadyScheduler.__name__}"
    app.conf.beat_schedule = tasks.beat_schedule()
    app.start(["--quiet", "beat", f"--schedule={settings.DATA_DIR / 'beat-schedule'}"])


@signals.setup_logging.connect
def _keep_our_logging(**_: Any) -> None:
    """Celery sets up no handlers of its own if anything listens here."""


@signals.task_success.connect
def _send_heartbeat(**_: Any) -> None:
    # The sweep is a task too, so an idle worker does this every few seconds.
    heartbeat.beat()


def _prepare() -> None:
    if not settings.REDIS_URL:
        raise CannotStart("Set REVIEWHUB_REDIS_URL. Without it, `serve` does the background work.")
    logs.capture_strays()
    # Until Celery sets its own handler, there is nothing in hand to finish.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    database.wait_until_migrated()
    database.disconnect()
    # Django's checks could open a connection again, just before the worker forks.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    # Celery lets these override its configuration; they would be another application's.
    for name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
        os.environ.pop(f"CELERY_{name}", None)
