"""The measures that need a forge over HTTP. It is the tests' fake, on loopback."""

import json
import threading
import time
from contextlib import closing, contextmanager
from statistics import median
from urllib.parse import urlsplit

import httpx
from redis import Redis

from benchmarks.drill.people import Page
from benchmarks.speed.hub import private_hub
from tests.forges.fake import FakeDriver, FakeForge
from tests.forges.gitea_layer import GiteaLayer
from tests.installation import wait_until

SIGN_OFFS = 10
BACKLOG_PULLS = 40
SLOW_CALL_SECONDS = 0.25

_COMMENTS_PENDING = "SELECT id FROM reviewhub_work WHERE kind = 'post_comment'"
_PULL_ID = """
    SELECT p.id FROM reviewhub_pull p JOIN reviewhub_repository r ON r.id = p.repository_id
    WHERE r.path = ? AND p.number = ?
"""


def sign_off_seconds(hub, browser, forge, deliver, sign_offs=SIGN_OFFS):
    """From sending the form until the forge holds a success: the median and the longest."""
    times = []
    for _ in range(sign_offs):
        number = forge.open_agent_pull()
        deliver()
        hub.settle()
        browser.close()
        [(pull_id,)] = hub.rows(_PULL_ID, forge.path, number)
        page = Page(browser.get(f"/pulls/{pull_id}/").text)
        fields = {"revision": page.revision_id, "asked_for_it": "no", "without_visit": "yes"}
        hub.settle()
        assert _shown(forge, number) == "pending", "The gate was not closed to begin with"
        began = time.perf_counter()
        browser.submit(f"/pulls/{pull_id}/sign-off/", fields | page.answers)
        while _shown(forge, number) != "success":
            assert time.perf_counter() < began + 30, f"No success was posted\n{hub.logs()}"
            time.sleep(0.002)
        times.append(time.perf_counter() - began)
    # A comment is posted after a delay, and would fail once the forge is gone.
    wait_until(lambda: not hub.rows(_COMMENTS_PENDING), "the comments", 120)
    hub.settle()
    return median(times), max(times)


def backlog_seconds(workers, *, beside_serve):
    """How long they take to read new pulls and post their statuses, when every call is slow."""
    with private_hub("postgresql") as hub:
        hub.start_database()
        server = hub.serve_sample(workers)
        with Redis.from_url(hub.env["REVIEWHUB_REDIS_URL"]) as redis:
            wait_until(lambda: redis.info()["blocked_clients"] >= workers, "the workers")
        with connected_forge(hub) as (forge, deliver):
            hub.settle()
            is_answering = _slow_down(forge.fake.server)
            numbers = [forge.open_agent_pull() for _ in range(BACKLOG_PULLS)]
            deliver()
            if not beside_serve:
                # Its spare threads take jobs too, as many for one worker as for two.
                server.terminate()
            began = time.perf_counter()
            is_answering.set()
            hub.settle(pause=0.05)
            seconds = time.perf_counter() - began
            hub.check_no_job_failed()
            assert all(_shown(forge, number) for number in numbers), "A status was never posted"
        return seconds


def _slow_down(server):
    """Nothing is answered until the event that this returns is set, so that a backlog builds."""
    answer, is_answering = server.answer, threading.Event()

    def slowly(request):
        is_answering.wait()
        time.sleep(SLOW_CALL_SECONDS)
        return answer(request)

    server.answer = slowly
    return is_answering


@contextmanager
def connected_forge(hub):
    """The forge, and a function that delivers its webhooks so far."""
    fake = FakeForge(GiteaLayer)
    try:
        forge = FakeDriver(fake)
        where = [forge.path, "--url", forge.web_url, "--token-stdin", "--json"]
        done = hub.run("connect", "gitea", *where, "--visible-to", "everyone", stdin=forge.token)
        assert done.returncode == 0, done.stderr
        hook = json.loads(done.stdout)
        address = urlsplit(hook["webhook_url"]).path
        with closing(httpx.Client(base_url=hub.url, trust_env=False, timeout=60)) as client:

            def deliver():
                for headers, body in forge.take_webhooks(hook["webhook_secret"]):
                    client.post(address, headers=headers, content=body).raise_for_status()

            yield forge, deliver
    finally:
        fake.stop()


def _shown(forge, number):
    status = forge.gate(forge.head(number))
    return status and status.state
