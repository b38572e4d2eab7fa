"""Faults that last, one at a time: a full disk, a slow forge and a clock set back."""

import os
import resource
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import psycopg

from benchmarks.drill import plan, stored
from benchmarks.drill.ledger import Act, Ledger
from benchmarks.drill.people import People
from benchmarks.drill.servers import Servers, copy_logs
from tests.forges.fake import FakeDriver, FakeForge
from tests.forges.gitea_layer import GiteaLayer
from tests.installation import wait_until

POLL_SECONDS = 3
SLOW_CALL_SECONDS = 15
SLOW_PULLS = 30
TIMEOUT_SECONDS = 60
REVIEWER = plan.REVIEWERS[0]


class Scenes:
    """No webhooks are sent, so that polling and its schedule are put to the test too."""

    def __init__(self, options, mode):
        self._logs, self._mode, self._ending = options.logs, mode, threading.Event()
        self.ledger, self.checks, self.breaches = Ledger(), {}, []

    def run(self):
        with ExitStack() as cleanup:
            self._set_up(cleanup)
            for scene in (self._full_disk, self._slow_forge, self._clock_set_back):
                scene()
            self.breaches += [f"{x} ended by itself" for x in self._servers.ended_by_themselves()]

    def counts(self):
        return self.ledger.counts

    def _set_up(self, cleanup):
        directory = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="drill-")))
        if self._logs:
            cleanup.callback(copy_logs, directory, self._logs / f"{self._mode}-scenes")
        self._forge, self._slow = (FakeDriver(FakeForge(GiteaLayer)) for _ in range(2))
        for forge in (self._forge, self._slow):
            cleanup.callback(forge.fake.stop)
        self._servers = Servers(directory, POLL_SECONDS, on_postgres=self._mode == "celery")
        cleanup.callback(self._servers.stop)
        cleanup.callback(self._ending.set)
        tokens = self._servers.set_up(requester_login=self._forge.author)
        self._servers.connect(self._forge)
        where = [self._slow.path, "--url", self._slow.web_url, "--token-stdin"]
        assert not self._servers.run("connect", "gitea", *where, stdin=self._slow.token).returncode
        self._clock_file = directory / "clock-set-back"
        self._servers.env["DRILL_CLOCK_FILE"] = str(self._clock_file)
        self._servers.env["PYTHONPATH"] += f"{os.pathsep}{Path(__file__).with_name('clock')}"
        self._servers.start_missing()
        self._people = People(self._servers, self.ledger, self._ending, tokens=tokens)
        cleanup.callback(self._people.close)
        for name in (REVIEWER, plan.LEAD):
            self._people.sign_in(name)

    def _full_disk(self):
        number = self._open("low", then="success")
        self._allow_writes(False)
        try:
            self._forge.push(number, {"high/late.py": "LATE = 1\n"})
            with httpx.Client(base_url=self._servers.url, trust_env=False, timeout=60) as client:
                token = client.get("/accounts/login/").cookies["reviewhub_csrf"]
                form = {"login": REVIEWER, "password": self._servers.password}
                reply = client.post("/accounts/login/", data=form | {"csrfmiddlewaretoken": token})
                time.sleep(2 * POLL_SECONDS)
                health = client.get("/healthz").json()["status"]
        finally:
            self._allow_writes(True)
        self._expect("Full disk: /healthz says", health, "full")
        self._expect("Full disk: sign-in names it", "disk is full" in reply.text, True)
        self._time("Full disk: seconds from room until a push is held", number, "pending")

    def _slow_forge(self):
        blocked, pushed = (self._open("low", then="success") for _ in range(2))
        server, calls = self._slow.fake.server, []
        answer = server.answer

        def slowly(request):
            # The lists stay quick, or the reads of the pulls would never begin.
            if "/pulls/" in request.path:
                calls.append(request)
                self._ending.wait(SLOW_CALL_SECONDS)
            return answer(request)

        server.answer = slowly
        for _ in range(SLOW_PULLS):
            self._slow.open_pull()
        workers = 4 if self._servers.postgres else 3
        wait_until(lambda: len(calls) >= workers, "the slow forge to hold every worker")
        self._send(REVIEWER, blocked, "findings", title="Sample blocker", severity="blocker")
        self._time("Slow forge: seconds until a blocker closes a gate", blocked, "failure", 5)
        self._forge.push(pushed, {"high/late.py": "LATE = 1\n"})
        self._time("Slow forge: seconds until a push is held", pushed, "pending", SLOW_CALL_SECONDS)
        server.answer = answer
        for number in range(1, SLOW_PULLS + 1):
            self._slow.close(number)

    def _clock_set_back(self):
        pushed = self._open("low", then="success")
        waived = self._open("high", then="pending")
        self._send(plan.LEAD, waived, "waive", reason="Sample waiver")
        wait_until(lambda: self._shown(waived) == "success", "the waiver")

        self._clock_file.touch()
        time.sleep(2)
        self._forge.push(pushed, {"high/late.py": "LATE = 1\n"})
        self._time("Clock set back: seconds until a push is held", pushed, "pending")
        self._send(REVIEWER, waived, "findings", title="Sample blocker", severity="blocker")
        self._time("Clock set back: seconds until a blocker ends a waiver", waived, "failure")
        said = self._servers.run("doctor").stdout
        self._expect("Clock set back: doctor names it", "was set back" in said, True)

    def _open(self, folder, *, then):
        number = self._forge.open_agent_pull(files={f"{folder}/a{time.time_ns()}.py": "A = 1\n"})
        wait_until(lambda: self._shown(number) == then, f"#{number} to show {then}")
        return number

    def _send(self, person, number, action, **fields):
        pull_id = stored.pull_id(self._servers, number)
        act = Act(action, number, person, self._people.page(person, pull_id).revision_id)
        self._people.send(act, f"/pulls/{pull_id}/{action}/", **fields)
        assert act.is_acknowledged, f"{action} on #{number} was refused"

    def _shown(self, number):
        gate = self._forge.gate(self._forge.head(number))
        return gate and gate.state

    def _time(self, name, number, state, most=TIMEOUT_SECONDS):
        began = time.monotonic()
        with suppress(AssertionError):
            wait_until(lambda: self._shown(number) == state, name, TIMEOUT_SECONDS)
        seconds = time.monotonic() - began
        self.checks[name] = f"{seconds:.1f}" if self._shown(number) == state else "never"
        if seconds >= most:
            self.breaches.append(f"{name}: {self.checks[name]}, not under {most}")

    def _expect(self, name, found, wanted):
        self.checks[name] = found
        if found != wanted:
            self.breaches.append(f"{name}: {found}, not {wanted}")

    def _allow_writes(self, is_allowed):
        """No file may grow, and PostgreSQL turns read-only, as hosted ones do when full."""
        size = resource.RLIM_INFINITY if is_allowed else 0
        for leader in self._servers.product_processes():
            for task in Path(f"/proc/{leader.pid}/task").iterdir():
                children = map(int, (task / "children").read_text().split())
                for pid in (leader.pid, *children):
                    assert os.getpgid(pid) == leader.pid, f"Process {pid} is not the drill's"
                    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
        if postgres := self._servers.postgres:
            with psycopg.connect(postgres.url, autocommit=True) as database:
                setting = f"default_transaction_read_only = {not is_allowed}"
                database.execute(f"ALTER SYSTEM SET {setting}")
                database.execute("SELECT pg_reload_conf()")
