"""An installation with private servers, whose processes can be killed and started again."""

import json
import os
import pwd
import secrets
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psycopg
from redis import Redis

from benchmarks.drill.plan import ADMIN, LEAD, PEOPLE, REQUESTER
from tests.installation import Installation, free_port, is_listening, wait_until

SET_UP_SECONDS = 300
SCOPES = ("ci", "runner")
# One process for all of it, since each command would load Django again.
_SET_UP = """
import io, json, pathlib, sys
from reviewhub.cli.main import main
answers = []
for arguments, typed in json.loads(sys.argv[1]):
    sys.stdin, sys.stdout = io.StringIO(typed), io.StringIO()
    assert not main(arguments), arguments
    answers.append(sys.stdout.getvalue())
pathlib.Path(sys.argv[2]).write_text(json.dumps(answers))
"""


class MissingProgram(Exception):
    pass


def signal_group(process, number):
    """Signals a child that leads a group of its own, and waits for it to end."""
    # Until a child has been waited for, no other process can be given its id.
    if process.returncode is not None:
        return
    group = process.pid
    if group <= 1 or group == os.getpgrp() or os.getpgid(group) != group:
        raise ValueError(f"Process {group} does not lead a group that the drill made.")
    os.killpg(group, number)
    process.wait()


def copy_logs(directory, target):
    target.mkdir(parents=True, exist_ok=True)
    for log in directory.glob("*.log"):
        shutil.copy(log, target)


class Postgres:
    def __init__(self, directory):
        self._programs = _postgres_programs()
        self._home, self._log = directory / "postgres", directory / "postgres.log"
        self._home.mkdir(mode=0o700)
        self._port, self._password = free_port(), secrets.token_hex(16)
        self.url = f"postgresql://drill:{self._password}@127.0.0.1:{self._port}/postgres"
        self._process = None
        self._account = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self._account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            directory.chmod(0o711)
            os.chown(self._home, nobody.pw_uid, nobody.pw_gid)

    def create(self):
        (self._home / "password").write_text(self._password)
        (self._home / "password").chmod(0o644)
        self._run("initdb", "-U", "drill", "-A", "md5", "--pwfile=password", "-E", "UTF8", "-N")
        assert self._process.wait() == 0, self._log.read_text()

    def start(self):
        self._run("postgres", "-h", "127.0.0.1", "-p", str(self._port), "-k", "")
        wait_until(self._answers, "PostgreSQL")

    def crash(self):
        """An immediate shutdown: no checkpoint, so the next start replays the log."""
        if self._process:
            signal_group(self._process, signal.SIGQUIT)

    def _run(self, program, *arguments):
        with self._log.open("a") as log:
            self._process = subprocess.Popen(
                [self._programs / program, "-D", "data", *arguments],
                cwd=self._home,
                env={"LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._account,
            )

    def _answers(self):
        assert self._process.poll() is None, self._log.read_text()
        try:
            psycopg.connect(self.url, connect_timeout=5).close()
        except psycopg.OperationalError:
            return False
        return True


def _postgres_programs():
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found or not shutil.which("redis-server"):
        raise MissingProgram("This mode needs PostgreSQL's initdb and redis-server on PATH.")
    return found[-1].resolve().parent


class Servers(Installation):
    def __init__(self, directory, poll_seconds, *, on_postgres):
        super().__init__(directory, poll_seconds)
        # A killed process cannot remove its own temporary files.
        self.env["TMPDIR"] = str(directory)
        self.password = secrets.token_hex(16)
        self.postgres = Postgres(directory) if on_postgres else None
        self.roles = ("web", "worker 1", "worker 2", "beat") if on_postgres else ("web",)
        self._running = {}

    def set_up(self, *, requester_login):
        """Returns tokens by scope."""
        if self.postgres:
            self.postgres.create()
            self.postgres.start()
            self.env["REVIEWHUB_DATABASE_URL"] = self.postgres.url
            self._running["redis"] = self.start_redis()
        commands = [(["policy", "import", str(Path(__file__).with_name("policy.toml"))], "")]
        for name in PEOPLE:
            role = {LEAD: "lead", ADMIN: "admin"}.get(name, "reviewer")
            login = requester_login if name == REQUESTER else name
            account = [name, "--role", role, "--forge-login", login, "--password-stdin"]
            commands.append((["user", "add", *account], self.password))
        commands += [(["token", "add", scope, "--scope", scope], "") for scope in SCOPES]
        printed = self._run_all(commands)[-len(SCOPES) :]
        return dict(zip(SCOPES, map(str.strip, printed), strict=True))

    def connect(self, *forges):
        """Returns each repository's webhook as (address, secret)."""
        commands = []
        for forge in forges:
            where = [forge.path, "--url", forge.web_url, "--token-stdin", "--json"]
            commands.append((["connect", "gitea", *where, "--visible-to", "everyone"], forge.token))
        hooks = map(json.loads, self._run_all(commands))
        return [(hook["webhook_url"], hook["webhook_secret"]) for hook in hooks]

    def _run_all(self, commands):
        answers = self.directory / "set-up.json"
        process = self.start(
            "set-up", [sys.executable, "-c", _SET_UP, json.dumps(commands), answers]
        )
        assert process.wait(SET_UP_SECONDS) == 0, self.log(process)
        return json.loads(answers.read_text())

    def kill(self, role):
        signal_group(self._running.pop(role), signal.SIGKILL)

    def start_missing(self):
        began = time.time()
        # The web server comes last, since starting it waits until it answers.
        missing = [role for role in reversed(self.roles) if role not in self._running]
        for role in missing:
            if role == "web":
                wait_until(lambda: not is_listening(self.port), "the killed server's port")
            start = {"web": self.serve, "beat": self.beat}.get(role, self.worker)
            self._running[role] = start()
        if set(missing) - {"web"}:
            wait_until(lambda: self._has_swept_since(began), "beat and a worker", seconds=120)

    def product_processes(self):
        return [self._running[role] for role in self.roles]

    def ended_by_themselves(self):
        return [role for role, process in self._running.items() if process.poll() is not None]

    def empty_redis(self):
        with Redis.from_url(self.env["REVIEWHUB_REDIS_URL"]) as redis:
            assert redis.info()["process_id"] == self._running["redis"].pid, "Not our Redis"
            redis.flushall()

    def stop(self):
        for process in reversed(self._logs):
            signal_group(process, signal.SIGKILL)
        if self.postgres:
            self.postgres.crash()

    def _has_swept_since(self, moment):
        return any(mark.stat().st_mtime > moment for mark in self.data_dir.glob("worker-*"))
