"""Real processes: what they share, what they log, and how they stop."""

import json
import socket
import subprocess
import sys
import threading
import time
from urllib.parse import urlencode

import httpx
import pytest
from redis import Redis

from tests.installation import REVIEWHUB, ROOT, free_port, is_listening, wait_until

CSRF = "a" * 32
UNKNOWN_TASK = {
    "body": "[[], {}, {}]",
    "content-type": "application/json",
    "content-encoding": "utf-8",
    "headers": {"task": "of.another.version", "id": "1"},
    "properties": {"delivery_tag": "1", "delivery_info": {"exchange": "", "routing_key": ""}},
}
POLLED = (
    "from reviewhub.models import Repository\nprint(Repository.objects.get().polled_at.timestamp())"
)


def entries(hub, process):
    """Fails on anything but JSON between the greeting and the farewell, which are on stdout."""
    log = hub.log(process).replace("\nworker: Warm shutdown (MainProcess)\n", "")
    return [json.loads(line) for line in log[log.index("{") :].splitlines()]


def hold_a_poll(hub, forge):
    """Connects, and returns two events: the forge has the next poll in hand; it may answer."""
    where = (forge.kind, forge.path, "--url", forge.web_url)
    connected = hub.run("connect", *where, "--token-stdin", stdin=forge.token)
    assert connected.returncode == 0, connected.stderr
    asked, answer = threading.Event(), threading.Event()
    forge.during("GET", "/pulls", lambda: (asked.set(), answer.wait(60)))
    return asked, answer


def test_two_servers_share_one_throttle_behind_a_proxy_and_keep_their_files_private(install):
    hub = install()
    hub.env["REVIEWHUB_BASE_URL"] = "https://reviews.example.com"
    hub.data_dir.mkdir()
    hub.data_dir.chmod(0o755)
    (hub.data_dir / "secret-key").write_text("a sample key that was copied in by hand " * 2)
    (hub.data_dir / "secret-key").chmod(0o644)
    deploy_check = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level=WARNING"]
    ports = [hub.port, other := free_port()]
    hub.start("serve", [*REVIEWHUB, "serve", "--port", str(other)])
    hub.serve()
    wait_until(lambda: is_listening(other), "the second server")
    checking = subprocess.Popen(deploy_check, env=hub.env)
    proxy = httpx.Client(
        headers={"X-Forwarded-Proto": "https", "Origin": "https://reviews.example.com"},
        cookies={"reviewhub_csrf": CSRF},
        timeout=60,
    )

    def through(turn, method, address, caller, **more):
        url = f"http://127.0.0.1:{ports[turn % 2]}{address}"
        return proxy.request(method, url, headers={"X-Forwarded-For": f"192.0.2.{caller}"}, **more)

    guess = {"login": "lead", "password": "wrong", "csrfmiddlewaretoken": CSRF}
    with proxy:
        guesses = [through(n, "POST", "/accounts/login/", 1, data=guess) for n in range(7)]
        from_elsewhere = through(0, "POST", "/accounts/login/", 2, data=guess)
        links = [through(n, "GET", f"/join/?key={n}", 9) for n in range(31)]
        links.append(through(1, "GET", "/setup/admin/?key=guess", 9))
        assert through(0, "GET", "/join/?key=guess", 10).status_code == 302

    assert [reply.status_code for reply in guesses] == [200] * 5 + [429] * 2
    assert from_elsewhere.status_code == 200
    assert [reply.status_code for reply in links] == [302] * 30 + [429] * 2
    assert (guesses[-1].headers["Retry-After"], links[-1].headers["Retry-After"]) == ("300", "60")
    assert "max-age" in guesses[0].headers["Strict-Transport-Security"]
    assert httpx.get(f"{hub.url}/ping").headers["Location"] == "https://reviews.example.com/ping"
    assert checking.wait(60) == 0
    files = [hub.data_dir, *(path for path in hub.data_dir.iterdir() if path.is_file())]
    assert {"reviewhub.sqlite3-wal", "reviewhub.sqlite3-shm"} <= {path.name for path in files}
    assert [path for path in files if path.stat().st_mode & 0o077] == []


def test_a_stopped_server_finishes_the_request_and_the_job_in_hand(install, forge):
    hub = install(poll_seconds=600)
    asked, answer = hold_a_poll(hub, forge)
    before = float(hub.python(POLLED))
    server = hub.serve()
    assert asked.wait(60)
    body = urlencode({"token": "unknown"}).encode()
    head = f"POST /probe/key HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"

    with socket.create_connection(("127.0.0.1", hub.port)) as slow, httpx.Client() as idle:
        idle.get(f"{hub.url}/healthz", headers={"Host": "unknown.example"})
        slow.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        assert b"100 Continue" in slow.recv(1000)
        server.terminate()
        with pytest.raises(subprocess.TimeoutExpired):
            server.wait(0.5)
        slow.sendall(body)
        assert b"410 Gone" in slow.recv(1000)
        answer.set()
        assert server.wait(60) == 0

    assert float(hub.python(POLLED)) > before
    assert "unknown.example" in entries(hub, server)[0]["message"]


def test_a_celery_worker_shows_life_logs_json_and_finishes_its_job(install, forge):
    hub = install(postgres=True)
    assert "No worker has shown life" in hub.run("doctor").stdout
    asked, answer = hold_a_poll(hub, forge)
    started = time.time()
    worker, beat = hub.worker(), hub.beat()
    assert asked.wait(90)
    with Redis.from_url(hub.env["REVIEWHUB_REDIS_URL"]) as redis:
        wait_until(lambda: redis.exists("reviewhub:pulse"), "a heartbeat")
        redis.lpush("reviewhub.work", json.dumps(UNKNOWN_TASK))
    wait_until(lambda: "ERROR" in hub.log(worker), "Celery's complaint")

    beat.terminate()
    worker.terminate()
    with pytest.raises(subprocess.TimeoutExpired):
        worker.wait(0.5)
    answer.set()

    assert (worker.wait(60), beat.wait(60)) == (0, 0)
    assert float(hub.python(POLLED)) > started
    assert "Background work" not in hub.run("doctor").stdout
    assert any(entry["logger"].startswith("celery") for entry in entries(hub, worker))
    assert {path.stat().st_mode & 0o077 for path in hub.data_dir.glob("beat-schedule*")} == {0}
