"""A real, separate ReviewHub: its own data directory, port and processes."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx

ROOT = Path(__file__).resolve().parent.parent
REVIEWHUB = [sys.executable, "-m", "reviewhub.cli"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, what, seconds=180):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.1)
    return result


class Installation:
    def __init__(self, directory, poll_seconds):
        self.directory = directory
        self.data_dir = directory / "data"
        self.database = self.data_dir / "reviewhub.sqlite3"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("REVIEWHUB_")} | {
            "PYTHONPATH": str(ROOT),
            "DJANGO_SETTINGS_MODULE": "reviewhub.config.settings",
            "REVIEWHUB_DATA_DIR": str(self.data_dir),
            "REVIEWHUB_BASE_URL": self.url,
            "REVIEWHUB_POLL_SECONDS": str(poll_seconds),
        }
        # The browser fixture sets it for this process alone, and `check --deploy` refuses it.
        self.env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        self._logs = {}
        # A migrated SQLite database to start from, which saves running every migration.
        self.template = None

    def run(self, *args, stdin=""):
        self._use_template()
        return subprocess.run(
            [*REVIEWHUB, *map(str, args)],
            input=stdin,
            env=self.env,
            cwd=self.directory,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def python(self, code):
        """Runs code with this installation's Django loaded, and returns what it printed."""
        self._use_template()
        shell = [sys.executable, ROOT / "manage.py", "shell", "--no-imports", "-v0", "-c", code]
        result = subprocess.run(shell, env=self.env, capture_output=True, text=True, timeout=300)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def serve(self, *args):
        process = self.start("serve", [*REVIEWHUB, "serve", "--port", str(self.port), *args])
        wait_until(lambda: self._is_healthy(process), "the server")
        return process

    def worker(self, concurrency=2):
        return self.start("worker", [*REVIEWHUB, "worker", "--concurrency", str(concurrency)])

    def beat(self):
        return self.start("beat", [*REVIEWHUB, "beat"])

    def start_redis(self):
        port = free_port()
        self.env["REVIEWHUB_REDIS_URL"] = f"redis://127.0.0.1:{port}/0"
        process = self.start(
            "redis", ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        )
        wait_until(lambda: is_listening(port), "Redis")
        return process

    def start(self, name, command):
        self._use_template()
        log = self.directory / f"{len(self._logs)}-{name}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                command,
                env=self.env,
                cwd=self.directory,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._logs[process] = log
        return process

    def log(self, process):
        return self._logs[process].read_text()

    def logs(self):
        logs = sorted(self.directory.glob("*.log"))
        return "\n".join(f"--- {log.name}\n{log.read_text()}" for log in logs)

    def stop(self):
        # Each leads a process group of its own, so this ends its children too.
        for process in reversed(self._logs):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _use_template(self):
        template, self.template = self.template, None
        if template and not self.database.exists():
            self.data_dir.mkdir(mode=0o700, exist_ok=True)
            shutil.copy(template, self.database)

    def _is_healthy(self, process):
        assert process.poll() is None, f"The server ended:\n{self.log(process)}"
        # Asked first, as each new HTTP client spends a while loading certificates.
        if not is_listening(self.port):
            return False
        try:
            return httpx.get(f"{self.url}/healthz", trust_env=False).status_code == 200
        except httpx.TransportError:
            return False
