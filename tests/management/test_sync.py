import json

import httpx
import pytest
from django.core.management import CommandError

from reviewhub.core.actions import enqueue, outbox
from reviewhub.models import PendingJob
from reviewhub.system.jobs import syncing


def test_a_failing_repository_is_named_after_the_others_were_read(run, hub, forge):
    other = forge.add_repository()
    hub.connect(other)
    unread, read = forge.open_agent_pull(), other.open_agent_pull()
    forge.fail_next("GET", f"/repositories/{forge.repository_id}", status=503)

    with pytest.raises(CommandError, match=f"{forge.path}: .*HTTP 503"):
        run("sync")
    assert other.gate(other.head(read)).state == "pending"

    run("sync")
    assert forge.gate(forge.head(unread)).state == "pending"


def test_a_passing_failure_is_tried_again(run, hub, forge):
    number = forge.open_agent_pull()
    forge.fail_next("POST", "/statuses/", status=502)
    run("sync")
    assert forge.gate(forge.head(number)).state == "pending"


def test_work_that_another_process_never_finishes_is_reported(run, hub, monkeypatch):
    monkeypatch.setattr(syncing, "TIMEOUT_SECONDS", 0.2)
    enqueue.poll(hub.repository())
    outbox.take(PendingJob.objects.get().pk)
    with pytest.raises(CommandError, match="Another process"):
        run("sync")


def test_from_a_shell_beside_a_running_server(install, forge):
    site = install()
    server = site.serve()
    numbers = [forge.open_agent_pull() for _ in range(6)]
    connect = ["connect", "gitea", forge.path, "--url", forge.web_url, "--token-stdin", "--json"]
    connect += ["--visible-to", "everyone"]

    connected = site.run(*connect, stdin=forge.token)

    assert (connected.returncode, connected.stderr) == (0, "")
    assert json.loads(connected.stdout)["webhook_url"].startswith(f"{site.url}/hooks/")
    assert {forge.gate(forge.head(number)).state for number in numbers} == {"pending"}
    token = site.run("token", "add", "reader", "--scope", "read").stdout.strip()
    signed = {"Authorization": f"Bearer {token}"}
    listed = httpx.get(f"{site.url}/api/v1/pulls", headers=signed, trust_env=False)
    assert len(listed.json()["items"]) == 6

    forge.down = True
    failed = site.run("sync")

    assert failed.returncode == 1
    (line,) = failed.stderr.splitlines()
    assert forge.path in line
    assert server.poll() is None
