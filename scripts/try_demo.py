"""Starts an installed `reviewhub demo`, and fails unless it serves a styled queue with pulls."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

TIMEOUT_SECONDS = 300


def try_demo(program: str, data_dir: str) -> None:
    with running_demo(program, data_dir) as client:
        _look(client)


@contextmanager
def running_demo(program: str, data_dir: str) -> Iterator[httpx.Client]:
    """Gives a client of the demo once it answers, and stops the demo afterwards."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    env = {**os.environ, "REVIEWHUB_DATA_DIR": data_dir}
    command = [program, "demo", "--port", str(port)]
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as demo:
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
                _await_start(client, demo)
                yield client
        finally:
            demo.terminate()


def _await_start(client: httpx.Client, demo: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while demo.poll() is None and time.monotonic() < deadline:
        try:
            if client.get("/healthz").is_success:
                return
        except httpx.TransportError:
            pass
        time.sleep(0.2)
    sys.exit("The demo did not start.")


def _look(client: httpx.Client) -> None:
    client.get("/accounts/login/").raise_for_status()
    token = client.cookies["reviewhub_csrf"]
    form = {"login": "reviewer", "password": "demo", "csrfmiddlewaretoken": token}
    queue = client.post("/accounts/login/", data=form, follow_redirects=True).text
    assets = re.findall(r'"(/static/[^"]+)"', queue)
    if "/pulls/" not in queue or not any(asset.endswith(".css") for asset in assets):
        sys.exit("The queue has no pulls, or no stylesheet.")
    for asset in assets:
        client.get(asset).raise_for_status()


if __name__ == "__main__":
    try_demo(*sys.argv[1:])
