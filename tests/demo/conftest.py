import fcntl
import re
import shutil
import sqlite3
from contextlib import closing

import httpx
import pytest

from tests.installation import REVIEWHUB, Installation, wait_until


class Demo(Installation):
    def start_demo(self, *args):
        process = self.start("demo", [*REVIEWHUB, "demo", "--port", str(self.port), *args])
        wait_until(lambda: self._is_healthy(process), "the demo", seconds=180)
        return process

    def pending_jobs(self):
        with closing(sqlite3.connect(self.database, timeout=20)) as database:
            return database.execute("SELECT kind FROM reviewhub_work").fetchall()

    def api(self):
        token = self.run("token", "add", "tests", "--scope", "read").stdout.strip()
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, trust_env=False)

    def sign_in(self, client, name):
        form = {"login": name, "password": "demo"}
        client.get("/accounts/login/")
        assert self.post(client, "/accounts/login/", form).url.path == "/"

    def post(self, client, path, form=None):
        token = {"csrfmiddlewaretoken": client.cookies["reviewhub_csrf"]}
        return client.post(path, data=token | (form or {}))

    def assert_nothing_failed(self):
        assert not re.search("Traceback|WARNING|ERROR", self.logs()), self.logs()


@pytest.fixture(scope="session")
def first_start(tmp_path_factory, worker_id):
    """A demo that was started and stopped, once for all of xdist's workers."""
    own = tmp_path_factory.getbasetemp()
    directory = (own if worker_id == "master" else own.parent) / "first-start"
    directory.mkdir(exist_ok=True)
    demo, served_at = Demo(directory, poll_seconds=1), directory / "url"
    with (directory / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not served_at.exists():
            _start_in_a_real_installations_shell(demo)
            served_at.write_text(demo.url)
    demo.url = served_at.read_text()
    return demo


def _start_in_a_real_installations_shell(demo):
    nowhere = f"127.0.0.1:{demo.port}"
    demo.env |= {
        "REVIEWHUB_DATABASE_URL": f"postgresql://{nowhere}/real",
        "REVIEWHUB_REDIS_URL": f"redis://{nowhere}/0",
        "REVIEWHUB_BASE_URL": "https://reviews.example.com",
    }
    try:
        process = demo.start_demo()
        wait_until(lambda: not demo.pending_jobs(), "the sample's jobs", seconds=60)
        process.terminate()
        process.wait()
    finally:
        demo.stop()


@pytest.fixture
def demo(first_start, tmp_path):
    """Has a copy of the first start's data, since playing the history takes a while."""
    copy = Demo(tmp_path, poll_seconds=1)
    shutil.copytree(first_start.data_dir, copy.data_dir)
    yield copy
    copy.stop()
