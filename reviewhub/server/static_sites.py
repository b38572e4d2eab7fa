"""Serves static recipes that have no build, through the runner's proxy. No pull's code runs."""

import shutil
import tempfile
import threading
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings

from reviewhub.recipes.actions.runners import announce_static_address, record_use
from reviewhub.recipes.domain.protocol import RunnerJob
from reviewhub.recipes.queries import archives, jobs
from reviewhub.runner.proxy.server import Proxy
from reviewhub.runner.proxy.static import StaticFiles
from reviewhub.runner.proxy.static_archive import unpack_static
from reviewhub.server.embedded_worker import survive
from reviewhub.server.static_address import StaticAddress

SWEEP_SECONDS = 2
# The files are unpacked again by the next request.
KEEP_IDLE_SECONDS = 3600


def start(address: StaticAddress | None) -> None:
    """Its threads end with the process."""
    run = StaticSites(address).run if address else partial(_announce, "")
    threading.Thread(target=run, name="static-sites", daemon=True).start()


class StaticSites:
    def __init__(self, address: StaticAddress) -> None:
        self._address = address
        self._folder = settings.DATA_DIR / "static-sites"
        self._served: dict[str, tuple[RunnerJob, ExitStack]] = {}
        self._lock = threading.Lock()
        self._proxy = Proxy(
            host=address.ip,
            port=address.port,
            scheme=urlsplit(address.wildcard).scheme or "http",
            on_unknown=self._look_for,
        )

    def run(self) -> None:
        # What the last server left.
        shutil.rmtree(self._folder, ignore_errors=True)
        with self._proxy:
            _announce(self._address.wildcard or f"http://*.localhost:{self._proxy.port}")
            while True:
                time.sleep(SWEEP_SECONDS)
                if self._served:
                    survive(self._sweep)

    def _look_for(self, label: str) -> None:
        survive(partial(self._add, label))

    def _add(self, label: str) -> None:
        if not (found := jobs.static_job(label)) or not found.archive:
            return
        with self._lock, ExitStack() as cleanup:
            if label in self._served:
                return
            job = jobs.assignment(found)
            self._folder.mkdir(exist_ok=True)
            root = Path(tempfile.mkdtemp(dir=self._folder))
            cleanup.callback(shutil.rmtree, root, ignore_errors=True)
            with tempfile.TemporaryFile(dir=self._folder) as archive:
                archive.writelines(archives.content(found.archive))
                archive.seek(0)
                unpack_static(archive, root, folder=job.recipe.folder)
            self._proxy.add(job, StaticFiles(root, job.recipe.folder))
            cleanup.callback(self._proxy.remove, job.id)
            self._served[label] = job, cleanup.pop_all()

    def _sweep(self) -> None:
        with self._lock:
            wanted = {job.label: job for job in jobs.static_jobs().filter(label__in=self._served)}
            for label, (job, cleanup) in list(self._served.items()):
                idle_seconds = self._proxy.idle_seconds(job.id)
                if label in wanted and idle_seconds < KEEP_IDLE_SECONDS:
                    record_use(job=wanted[label], idle_seconds=idle_seconds)
                else:
                    del self._served[label]
                    cleanup.close()


def _announce(address: str) -> None:
    def announce() -> bool:
        announce_static_address(address=address)
        return True

    # A full disk must not keep the server from starting.
    while not survive(announce):
        time.sleep(30)
