"""A runner on real Podman, fed by real Gitea: how soon it opens a page, and what it adds."""

import html
import json
import re
import shutil
import time
from contextlib import ExitStack, closing
from datetime import datetime
from statistics import median

import httpx

from benchmarks.drill.people import Page
from benchmarks.drill.servers import MissingProgram
from benchmarks.speed.browser import ACCOUNT, Browser
from benchmarks.speed.hub import private_hub
from tests.forges.gitea_driver import GiteaDriver
from tests.forges.gitea_server import GiteaServer
from tests.installation import REVIEWHUB, free_port, is_listening, wait_until
from tests.runner.podman import PROGRAMS, private_podman

BUILDS = 5
OPENINGS = 10
BRANCH = "change"
DOCKERFILE = 'FROM {}\nCOPY . /shop\nCMD ["httpd", "-f", "-p", "8000", "-h", "/shop"]\n'

_SET_UP = """
from reviewhub.demo import team
from reviewhub.models import Repository, Role
from reviewhub.recipes.actions.recipes import save_recipe
from reviewhub.recipes.domain.recipe import Recipe
team._add_account({login!r}, Role.LEAD)
recipe = Recipe(kind="service", dockerfile="Dockerfile")
save_recipe(repository=Repository.objects.get(), recipe=recipe, actor=None)
"""
_JOB = "SELECT state, state_since, log FROM reviewhub_environmentjob WHERE sha = ?"


def measure(builds=BUILDS, openings=OPENINGS):
    """Median seconds to open, to build through the runner, and to build with Podman alone."""
    if missing := [name for name in ("gitea", *PROGRAMS) if not shutil.which(name)]:
        raise MissingProgram(f"`environments` needs {', '.join(missing)} on PATH.")
    with ExitStack() as stack:
        podman = stack.enter_context(private_podman())
        hub = stack.enter_context(private_hub("sqlite"))
        server = GiteaServer(shutil.which("gitea"))
        stack.callback(server.stop)
        server.start()
        forge = GiteaDriver(server, hub.directory)
        _start(hub, forge, podman)
        through_runner, alone = [], []
        for build in range(builds):
            text = f"<h1>Build {build}</h1>"
            alone.append(_engine_seconds(podman, hub.directory / "alone", text))
            through_runner.append(
                _runner_seconds(hub, forge.add_branch(BRANCH, {"index.html": text}))
            )
            # The last commit's container is removed meanwhile, which must not slow the engine.
            wait_until(lambda: _has_one_shop(podman), "the old environment to go")
        with closing(Browser(hub)) as browser:
            opening = median(_opening_seconds(hub, browser, text) for _ in range(openings))
        return opening, median(through_runner), median(alone)


def _start(hub, forge, podman):
    """Ends with a pull's first build, which is not timed."""
    forge.add_branch("main", {"Dockerfile": DOCKERFILE.format(podman.image), "index.html": "Shop"})
    hub.serve_sample()
    where = [forge.path, "--url", forge.web_url, "--visible-to", "everyone"]
    done = hub.run("connect", "gitea", *where, "--token-stdin", "--json", stdin=forge.token)
    assert done.returncode == 0, done.stderr
    hook = json.loads(done.stdout)
    forge.add_webhook(hook["webhook_url"], hook["webhook_secret"])
    hub.python(_SET_UP.format(**ACCOUNT))
    token = hub.run("token", "add", "benchmark", "--scope", "runner").stdout.strip()
    hub.env |= podman.env | {"REVIEWHUB_TOKEN": token}
    place = ["--port", str(free_port()), "--work-dir", str(hub.directory / "runner")]
    hub.start("runner", [*REVIEWHUB, "runner", "--engine", "podman", *place])
    wait_until(lambda: hub.rows("SELECT 1 FROM reviewhub_runner WHERE engine <> ''"), "the runner")
    number = forge.open_agent_pull(branch=BRANCH)
    _runner_seconds(hub, forge.head(number))


def _runner_seconds(hub, sha):
    """From the job being given to a runner, before its files are fetched, until it is ready."""
    began, deadline = None, time.monotonic() + 300
    while time.monotonic() < deadline:
        for state, since, log in hub.rows(_JOB, sha):
            assert state != "failed", log
            if state == "ready":
                assert began, "The build's start was missed"
                return (datetime.fromisoformat(since) - began).total_seconds()
            if state == "building":
                began = datetime.fromisoformat(since)
        time.sleep(0.02)
    raise AssertionError(f"The environment never became ready\n{hub.logs()}")


def _engine_seconds(podman, folder, text):
    """The least that Podman can do: no limits, and no network of the container's own."""
    folder.mkdir(exist_ok=True)
    (folder / "Dockerfile").write_text(DOCKERFILE.format(podman.image))
    (folder / "index.html").write_text(text)
    port = free_port()
    command = ["httpd", "-f", "-p", f"127.0.0.1:{port}", "-h", "/shop"]
    began = time.perf_counter()
    podman.run("build", "--quiet", "--layers", "--tag=alone", folder)
    container = podman.run("run", "--detach", "--network=host", "alone", *command)
    wait_until(lambda: is_listening(port), "the container")
    seconds = time.perf_counter() - began
    podman.run("rm", "--force", "--time=0", container)
    return seconds


def _has_one_shop(podman):
    return podman.run("ps", "--all", "--no-trunc", "--format={{.Command}}").count("httpd") == 1


def _opening_seconds(hub, browser, text):
    """From pressing Open until the page has arrived, with the probe in it."""
    [(pull_id, environment_id)] = hub.rows(
        "SELECT p.id, e.id FROM reviewhub_pull p, reviewhub_environment e"
    )
    revision_id = Page(browser.get(f"/pulls/{pull_id}/").text).revision_id
    fields = {"revision": revision_id, "environment": environment_id}
    with httpx.Client(trust_env=False) as client:
        began = time.perf_counter()
        forwarding = browser.submit(f"/pulls/{pull_id}/open/", fields, status=200).text
        link = httpx.URL(html.unescape(re.search(r'url=(.*?)"', forwarding)[1]))
        # Only browsers know that every name under localhost is this machine.
        entrance, host = link.copy_with(host="127.0.0.1"), {"Host": link.netloc.decode()}
        client.get(entrance, headers=host).raise_for_status()
        page = client.get(entrance.join("/"), headers=host | {"Accept": "text/html"}).text
        seconds = time.perf_counter() - began
    assert text in page, page
    assert "/probe.js" in page, page
    return seconds
