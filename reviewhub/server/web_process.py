"""What runs in the process that granian starts. Threads begun earlier would not exist in it."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.utils.module_loading import import_string

from reviewhub.config import heartbeat, logs
from reviewhub.server.address import ListenAddress, use_for_links
from reviewhub.server.static_address import StaticAddress

# Longer than one call to a forge may take, and shorter than the 30 s that Compose waits.
GRACE_SECONDS = 25
# More threads would only contend for the GIL.
WEB_THREADS = 4


def load(address: ListenAddress, static: StaticAddress | None) -> Callable[..., Any]:
    # Where processes are spawned and not forked, nothing that the parent set is here.
    use_for_links(address)
    application: Any = get_wsgi_application()
    # These load the models, so they have to wait until Django is set up.
    from reviewhub.server import static_sites
    from reviewhub.server.buffering import BufferedRequests

    logs.capture_strays()
    heartbeat.expect()
    threading.Thread(target=_end_with_parent, name="parent-watch", daemon=True).start()
    for name in settings.STARTED_WITH_SERVER:
        import_string(name)()
    static_sites.start(static)
    threading.Thread(target=_run_background_work, name="background-work").start()
    # With no bound on the queue, a thread never waits for a client that is slow to read.
    return BufferedRequests(WSGIMiddleware(application, WEB_THREADS, send_queue_size=0))


def _run_background_work() -> None:
    # This loads the models, so it has to wait until Django is set up.
    from reviewhub.server.embedded_worker import EmbeddedWorker
    from reviewhub.server.spare_workers import SpareWorkers

    workers: list[SpareWorkers | EmbeddedWorker] = [SpareWorkers()]
    if not settings.REDIS_URL:
        workers.append(EmbeddedWorker())
    for worker in workers:
        worker.start()
    # The main thread ends when granian stops serving; the process then waits for this one.
    threading.main_thread().join()
    deadline = time.monotonic() + GRACE_SECONDS
    for worker in reversed(workers):
        worker.stop(deadline=deadline)


def _end_with_parent() -> None:
    """granian's worker would otherwise outlive a killed parent, and keep the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(1)
