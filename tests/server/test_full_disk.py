"""A real server that can no longer write."""

import resource
from pathlib import Path

import httpx
import pytest

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")

PASSWORD = "a long sample password"


def test_a_full_disk_is_named_and_is_over_when_there_is_room(install):
    hub = install()
    hub.run("user", "add", "lead", "--role", "lead", "--password-stdin", stdin=PASSWORD)
    server = hub.serve()
    children = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()

    def allow_files_of(size):
        for child in children:
            resource.prlimit(int(child), resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    with httpx.Client(base_url=hub.url, trust_env=False, timeout=60) as client:
        token = client.get("/accounts/login/").cookies["reviewhub_csrf"]
        form = {"login": "lead", "password": PASSWORD, "csrfmiddlewaretoken": token}

        allow_files_of(0)
        health, refusal = client.get("/healthz"), client.post("/accounts/login/", data=form)
        allow_files_of(resource.RLIM_INFINITY)

        assert (health.status_code, health.json()["status"]) == (503, "full")
        assert (refusal.status_code, "disk is full" in refusal.text) == (503, True)
        assert client.get("/healthz").status_code == 200
        assert client.post("/accounts/login/", data=form).status_code == 302
