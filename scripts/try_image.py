"""Runs a built image as the manual says to. scripts/check-image prepares the current directory."""

import json
import os
import re
import socket
import ssl
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import httpx

TIMEOUT_SECONDS = 300
PASSWORD = "sample-password-for-the-image"
# As in docker-compose.yml.
CONFINED = ("--cap-drop=ALL", "--security-opt=no-new-privileges")


def try_serving(image: str) -> None:
    port = free_port()
    network = ("--network=slirp4netns", f"--publish=127.0.0.1:{port}:8000")
    options = (*CONFINED, *network, "--volume=data:/data")
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60)

    def answers() -> bool:
        try:
            return client.get("/healthz").is_success
        except httpx.TransportError:
            return False

    with container(*options, image) as web:
        wait_until(answers, "/healthz answers on the published port")
        check(run("podman", "exec", web, "id", "-u") == "10001", "it runs as an ordinary user")
        add = ("reviewhub", "user", "add", "sample", "--role=admin", "--password-stdin")
        run("podman", "exec", "--interactive", web, *add, stdin=PASSWORD)
        sheet = re.search(r'"(/static/[^"]+\.css)"', client.get("/accounts/login/").text)
        check(bool(sheet and client.get(sheet[1]).is_success), "the sign-in page is styled")
        token = client.cookies["reviewhub_csrf"]
        form = {"login": "sample", "password": PASSWORD, "csrfmiddlewaretoken": token}
        client.post("/accounts/login/", data=form)
        run("podman", "stop", "--time=30", web)
        status = run("podman", "inspect", "--format={{.State.ExitCode}}", web)
        check(status == "0", "it stops cleanly")

    with container(*options, image):
        wait_until(answers, "a new container starts on the same volume")
        # The session holds only if both the database and the secret key were kept.
        check(client.get("/reports/").is_success, "the person is still signed in")


def try_history(image: str) -> None:
    clone = Path("clone").absolute()
    run("git", "init", "--quiet", str(clone))
    author = ("-c", "user.name=Sample", "-c", "user.email=sample@example.com")
    run("git", "-C", str(clone), *author, "commit", "--allow-empty", "--message=Start")
    run("chown", "-R", "1000", str(clone))
    options = ("--rm", "--network=none", "--user=1000", "--workdir=/clone", f"-v={clone}:/clone:ro")
    said = run("podman", "run", *options, image, "reviewhub", "history", ".", "--json")
    check(json.loads(said)["commits"] == 1, "history reads a mounted clone")


def try_compose_services(image: str) -> None:
    """On the host's network, beside a Redis of its own and pg_virtualenv's PostgreSQL."""
    port, redis_port = free_port(), free_port()
    secrets = {"REVIEWHUB_SECRET_KEY": "sample-" * 8, "POSTGRES_PASSWORD": os.environ["PGPASSWORD"]}
    os.environ.update(secrets, REVIEWHUB_PORT=str(port))
    config = run("docker-compose", "--project-directory=source", "config", "--format=json")
    services = json.loads(config)["services"]
    database = "postgresql://{PGUSER}@127.0.0.1:{PGPORT}/postgres".format_map(os.environ)
    environment = services["web"]["environment"] | {
        "REVIEWHUB_DATABASE_URL": database,
        "REVIEWHUB_REDIS_URL": f"redis://127.0.0.1:{redis_port}/0",
    }
    options = [*CONFINED, "--network=host", "--volume=compose:/data"]
    options += [f"--env={name}={value}" for name, value in environment.items()]

    def here(words: list[str]) -> list[str]:
        for theirs, ours in (("0.0.0.0", "127.0.0.1"), ("8000", str(port)), ("$$", "$")):
            words = [word.replace(theirs, ours) for word in words]
        return words

    def start(name: str) -> AbstractContextManager[str]:
        return container(*options, image, *here(services[name]["command"]))

    def await_health(name: str, container_id: str) -> None:
        form, *words = here(services[name]["healthcheck"]["test"])
        command = ["podman", "exec", container_id, *([] if form == "CMD" else ["sh", "-c"]), *words]
        wait_until(
            lambda: subprocess.run(command, capture_output=True).returncode == 0,
            f"{name} passes its health check",
        )

    redis = ["redis-server", "--bind", "127.0.0.1", "--port", str(redis_port), "--save", ""]
    with subprocess.Popen(redis, stdout=subprocess.DEVNULL) as server:
        try:
            with start("web") as web:
                await_health("web", web)
                with start("worker") as worker, start("beat") as beat:
                    try_private_authority(web)
                    await_health("worker", worker)
                    await_health("beat", beat)
        finally:
            server.terminate()


def try_private_authority(web: str) -> None:
    for authority, is_trusted in (("trusted", True), ("unknown", False)):
        with tls_server(authority) as (url, paths):
            inside = ["podman", "exec", web]
            connect = ["reviewhub", "connect", "gitea", "sample/shop", "--observe", "--url", url]
            said = subprocess.run([*inside, *connect], capture_output=True, text=True).stderr
            as_expected = bool(paths) if is_trusted else not paths and "is not trusted" in said
            verb = "reaches" if is_trusted else "refuses"
            check(as_expected, f"connect {verb} a server of the {authority} authority")
            # Chat notices and sign-in providers go through requests.
            fetch = ["python", "-c", f"import requests; requests.get('{url}/chat')"]
            subprocess.run([*inside, *fetch], capture_output=True)
            check(("/chat" in paths) == is_trusted, f"the requests library {verb} it too")


@contextmanager
def tls_server(authority: str) -> Iterator[tuple[str, list[str]]]:
    """Gives its address, and the paths that it was asked for."""
    paths: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            paths.append(self.path)
            self.send_error(404)

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(f"{authority}.pem", f"{authority}.key")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_port}", paths
        finally:
            server.shutdown()


@contextmanager
def container(*arguments: str) -> Iterator[str]:
    container_id = run("podman", "run", "--detach", *arguments)
    try:
        yield container_id
    except BaseException:
        subprocess.run(["podman", "logs", "--tail=30", container_id])
        raise
    finally:
        run("podman", "rm", "--force", "--time=0", container_id)


def run(*command: str, stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.strip()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition: Callable[[], bool], claim: str) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(2)
    check(holds, claim)


def check(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"Failed: {claim}.")
    print(f"Passed: {claim}.", flush=True)


if __name__ == "__main__":
    for attempt in (try_serving, try_history, try_compose_services):
        attempt(sys.argv[1])
