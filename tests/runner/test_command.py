"""`reviewhub runner` with real Podman, against a stand-in for the server's two routes."""

import http.server
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from reviewhub.recipes.domain.admission import entrance_url
from reviewhub.recipes.domain.protocol import RunnerAssignments, RunnerHeartbeat
from tests.installation import ROOT, free_port, wait_until
from tests.runner.sources import SERVE, archive_of, job_of

TOKEN = "sample-runner-token"
COMMAND = [sys.executable, "-m", "reviewhub.cli", "runner"]


class Routes(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        hub = self.server
        heartbeat = self.rfile.read(int(self.headers["Content-Length"]))
        if hub.is_away:
            hub.missed += 1
            return self.answer(502, b"")
        if self.headers["Authorization"] != f"Bearer {hub.token}":
            return self.answer(401, json.dumps({"detail": "Unauthorized"}).encode())
        hub.heartbeat = RunnerHeartbeat.model_validate_json(heartbeat)
        hub.states = {job.id: job.state for job in hub.heartbeat.jobs}
        hub.logs |= {job.id: job.log for job in hub.heartbeat.jobs if job.log is not None}
        reply = RunnerAssignments(jobs=hub.jobs, open_pulls=hub.open_pulls)
        return self.answer(200, reply.model_dump_json().encode())

    def do_GET(self):
        self.answer(200, self.server.sources[int(self.path.split("/")[-2])])

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Hub(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Routes)
        self.jobs, self.sources, self.states, self.logs = [], {}, {}, {}
        self.token, self.is_away, self.missed = TOKEN, False, 0
        self.open_pulls = []

    def give(self, files, **recipe):
        job = job_of(len(self.sources) + 1, **recipe)
        self.sources[job.id] = archive_of(files)
        self.jobs.append(job)
        return job

    def wait_for(self, job, state):
        wait_until(lambda: self.states.get(job.id) in (state, "failed"), f"{job.id} to be {state}")
        assert self.states[job.id] == state, self.logs[job.id]


@pytest.fixture
def hub():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        yield hub
        hub.shutdown()


@pytest.fixture
def start_runner(hub, podman, tmp_path):
    port, started = free_port(), []
    variables = {
        "REVIEWHUB_BASE_URL": f"http://127.0.0.1:{hub.server_port}",
        "REVIEWHUB_TOKEN": TOKEN,
    }

    def start():
        command = [*COMMAND, f"--port={port}", f"--work-dir={tmp_path}"]
        started.append(subprocess.Popen(command, cwd=ROOT, env=os.environ | podman.env | variables))
        return started[-1]

    yield start
    for runner in started:
        runner.terminate()
        runner.wait(60)


def page_of(hub, job):
    origin = hub.heartbeat.address.replace("*", job.label)
    link = entrance_url(origin, admission_key=job.admission_key, page="/", now=datetime.now(UTC))
    url = urlsplit(link)
    with httpx.Client(base_url=f"http://127.0.0.1:{url.port}", headers={"Host": url.netloc}) as web:
        cookie = web.get(f"{url.path}?{url.query}").headers.get("Set-Cookie", "").split(";")[0]
        return web.get("/", headers={"Cookie": cookie}).text


def test_it_follows_the_server_and_outlives_its_absence(hub, start_runner, podman):
    dockerfile = (
        "FROM localhost/busybox\nRUN cat /proc/sys/kernel/random/uuid > /index.html\nCOPY v /"
    )
    recipe = {"dockerfile": "Dockerfile", "command": f"{SERVE} -h /"}
    shop = hub.give({"Dockerfile": dockerfile, "v": "1"}, **recipe)
    broken = hub.give({}, command="echo $KEY is refused; exit 1", secrets={"KEY": "sample-key"})
    runner = start_runner()
    hub.wait_for(shop, "ready")
    hub.wait_for(broken, "failed")
    assert "*** is refused" in hub.logs[broken.id]
    assert hub.heartbeat.engine.startswith("Podman ")
    layer = page_of(hub, shop)
    assert layer.count("-") == 4

    hub.is_away = True
    wait_until(lambda: hub.missed > 1, "missed heartbeats")
    assert page_of(hub, shop) == layer
    hub.is_away = False

    hub.jobs = []
    wait_until(lambda: not podman.run("ps", "--all", "--quiet"), "its containers to go")
    pushed = hub.give({"Dockerfile": dockerfile, "v": "2"}, **recipe)
    hub.wait_for(pushed, "ready")
    assert page_of(hub, pushed) == layer != page_of(hub, shop)

    hub.jobs = []
    wait_until(lambda: not podman.leftovers(), "its images to go")

    hub.token = "another"
    assert runner.wait(60) == 1


def test_the_fix_of_a_failed_build_finds_the_cache_until_the_pull_closes(hub, start_runner, podman):
    hub.open_pulls = [1]
    recipe = {"install": "echo $((6 * 7))nd", "command": SERVE}
    broken = hub.give({"go.mod": "1"}, **recipe, build="false", pull_id=1)
    closed = hub.give({"go.mod": "1"}, **recipe, build="true", pull_id=2)
    start_runner()
    hub.wait_for(broken, "failed")
    hub.wait_for(closed, "ready")

    def tags():
        return podman.run("images", "--format={{.Repository}}").count("reviewhub-")

    hub.jobs = []
    wait_until(lambda: tags() == 1, "the closed pull's image to go")
    fixed = hub.give({"go.mod": "1", "index.html": "Fixed"}, **recipe, pull_id=1)
    hub.wait_for(fixed, "ready")
    assert "42nd" not in hub.logs[fixed.id]
    assert page_of(hub, fixed) == "Fixed"

    hub.jobs, hub.open_pulls = [], []
    wait_until(lambda: not podman.leftovers(), "its images to go")


def test_a_killed_runner_cleans_up_at_its_next_start(hub, start_runner, podman, tmp_path):
    podman.run("create", "--name=bystander", "--label=reviewhub.owner=another", podman.image, "sh")
    compose = (
        "services: {web: {build: ., command: httpd -f -p 8000, volumes: ['data:/a', /b]}}\n"
        "volumes: {data: }"
    )
    base = f"FROM {podman.image}\n"
    shop = hub.give({"Dockerfile": base}, kind="compose", compose=compose, service="web")
    step = f"RUN echo $((6 * 7))nd; sleep 600; echo {tmp_path}"
    slow = hub.give({"Dockerfile": base + step}, dockerfile="Dockerfile")
    runner = start_runner()
    hub.wait_for(shop, "ready")
    wait_until(lambda: "42nd" in hub.logs.get(slow.id, ""), "the build's step")
    runner_id = hub.heartbeat.runner_id
    owner = re.search(r"reviewhub.owner=(\w+)", hub.logs[slow.id])[1]
    assert runner_id not in hub.logs[slow.id]

    def steps():
        return subprocess.run(["pgrep", "-f", f"echo {tmp_path}"], capture_output=True).stdout

    assert steps()
    runner.kill()
    runner.wait()
    hub.jobs, hub.heartbeat = [], None
    start_runner()
    wait_until(lambda: hub.heartbeat, "a heartbeat")

    left = podman.leftovers()
    podman.run("rm", "bystander")
    assert left == ["bystander"]
    assert not steps()
    assert hub.heartbeat.runner_id == runner_id
    assert not [*tmp_path.glob("*/*"), *Path(tempfile.gettempdir()).glob(f"*-{owner}-*")]


def test_with_no_engine_it_refuses_and_names_the_fix(tmp_path):
    variables = {"REVIEWHUB_BASE_URL": "http://127.0.0.1:1", "REVIEWHUB_TOKEN": TOKEN, "PATH": ""}

    done = subprocess.run(
        [*COMMAND, f"--work-dir={tmp_path}"],
        cwd=ROOT,
        env=variables,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 1
    assert "Install Podman" in done.stderr
