"""A real server, with clients that are slow to send."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from django.urls import reverse

from reviewhub.server import buffering

MEGABYTE = 1024 * 1024


def begin_upload(hub, path, length, start=b"", expect=False):
    upload = socket.create_connection(("127.0.0.1", hub.port), timeout=60)
    head = (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n"
        f"Cookie: reviewhub_csrf={'a' * 32}\r\n"
        "Content-Type: multipart/form-data; boundary=cut\r\n"
    )
    head += "Expect: 100-continue\r\n\r\n" if expect else "\r\n"
    upload.sendall(head.encode() + start)
    return upload


def test_stalled_uploads_hold_no_worker_and_bodies_keep_their_routes_limits(install, forge):
    hub = install()
    where = (forge.kind, forge.path, "--url", forge.web_url)
    assert not hub.run("connect", *where, "--token-stdin", stdin=forge.token).returncode
    secret = hub.run("token", "add", "ci", "--scope", "ci", "--repository", forge.path).stdout
    hub.serve()
    client = httpx.Client(base_url=hub.url, trust_env=False, timeout=20)

    with ExitStack() as stalled, client:
        for _ in range(50):
            stalled.enter_context(begin_upload(hub, "/pulls/1/findings/", MEGABYTE, b"--cut\r\n"))
        assert client.get("/healthz").status_code == 200
        assert client.get("/accounts/login/").status_code == 200

        # Each is answered though none of its body was sent.
        for path, megabytes in [("/accounts/login/", 3), ("/hooks/1/", 26), ("/probe/key", 3)]:
            reply = stalled.enter_context(begin_upload(hub, path, megabytes * MEGABYTE)).recv(100)
            assert b" 413 " in reply, path

        assert client.post("/hooks/1/", content=bytes(3 * MEGABYTE)).status_code == 401
        for path in (reverse("settings:github_app_webhook"), "/pulls/1/findings/"):
            waiting = stalled.enter_context(begin_upload(hub, path, 3 * MEGABYTE, expect=True))
            assert b" 100 Continue" in waiting.recv(100), path

        def upload_in_chunks(megabytes):
            def chunks():
                yield b'--cut\r\nContent-Disposition: form-data; name="file"; filename="a.xml"'
                yield b'\r\n\r\n<testsuite><testcase name="a"/>'
                yield from [b" " * MEGABYTE] * megabytes
                yield b"</testsuite>\r\n--cut--\r\n"

            headers = {
                "Authorization": f"Bearer {secret.strip()}",
                "Content-Type": "multipart/form-data; boundary=cut",
            }
            to = {"repository": forge.path, "sha": "a" * 40}
            return client.post("/api/v1/evidence", params=to, content=chunks(), headers=headers)

        assert upload_in_chunks(3).json()["files"][0]["figures"]["passed"] == 1
        assert upload_in_chunks(51).status_code == 413


def exchange(chunks, headers=(), pause=0):
    """What the client is told, and the headers and body that the application got, if any."""
    sent, got, chunks = [], [], iter(chunks)

    async def application(scope, receive, send):
        got.extend([dict(scope["headers"]), (await receive())["body"]])
        await send({"status": 200})

    async def receive():
        await asyncio.sleep(pause)
        chunk = next(chunks, b"")
        return {"type": "http.request", "body": chunk, "more_body": bool(chunk)}

    async def send(message):
        sent.append(message)

    def run():
        scope = {"path": "/hooks/1/", "headers": list(headers)}
        asyncio.run(buffering.BufferedRequests(application)(scope, receive, send))

    # The browser's fixture may have left an event loop running on this thread.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(run).result()
    return sent[0]["status"], *got


@pytest.mark.parametrize("pause", [3600, 0.01], ids=["silent", "a byte now and then"])
def test_a_stalled_body_is_given_up(monkeypatch, pause):
    monkeypatch.setattr(buffering, "SILENCE_SECONDS", 0.05)

    assert exchange([b"-"] * 1000, pause=pause) == (408,)


def test_a_body_that_ends_early_never_reaches_the_application():
    assert exchange([b"half"], [(b"content-length", b"8")]) == (400,)


def test_uploads_cannot_fill_the_disk(monkeypatch):
    monkeypatch.setattr(buffering, "MAX_BYTES_ON_DISK", MEGABYTE)

    assert exchange([bytes(MEGABYTE)] * 2) == (503,)


def test_a_client_cannot_spell_a_proxys_header_another_way():
    headers = [(b"x-forwarded-for", b"192.0.2.1"), (b"x_forwarded_for", b"192.0.2.2")]

    assert exchange([b"ab", b"c"], headers) == (
        200,
        {b"x-forwarded-for": b"192.0.2.1", b"content-length": b"3"},
        b"abc",
    )
