import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

import aiohttp
import httpx
import pytest
from aiohttp import web

from reviewhub.runner.proxy.server import Proxy
from reviewhub.runner.proxy.upstream import Upstream
from tests.installation import wait_until


async def echo(request):
    body = await request.content.read()
    seen = {"path": request.raw_path, "bytes": len(body), "headers": dict(request.headers)}
    return web.json_response(seen, status=201)


async def endless_events(request):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    await response.write(b"data: first\n\n")
    await asyncio.Event().wait()


def test_a_request_arrives_as_it_was_sent(serve):
    site = serve(echo)

    reply = site.get(
        "/a%2Fb//c?q=%26+1", {"X-Forwarded-Host": "forged"}, "PUT", content=b"x" * 3_000_000
    )

    seen = reply.json()
    assert (reply.status_code, seen["path"], seen["bytes"]) == (201, "/a%2Fb//c?q=%26+1", 3_000_000)
    assert seen["headers"]["Host"] == seen["headers"]["X-Forwarded-Host"] == site.host
    assert seen["headers"]["X-Forwarded-Proto"] == "http"
    assert seen["headers"]["Content-Length"] == "3000000"


def test_a_redirect_is_left_to_the_browser(serve):
    async def moved(request):
        return web.Response(status=302, headers={"Location": "/login"})

    assert serve(moved).get().headers["Location"] == "/login"


def test_events_arrive_at_once_and_end_with_the_environment(serve, proxy):
    site = serve(endless_events)
    events = site.get(stream=True).iter_raw()

    assert next(events) == b"data: first\n\n"
    assert proxy.idle_seconds(site.job.id) == 0

    proxy.remove(site.job.id)

    with pytest.raises(httpx.RemoteProtocolError):
        next(events)
    assert site.get().status_code == 403


def test_only_admitted_requests_keep_an_environment_busy(serve, proxy):
    site = serve(endless_events)
    site.get(stream=True).close()
    with httpx.Client(headers={"Host": site.host, "Cookie": site.cookie}, trust_env=False) as kept:
        kept.get(f"http://127.0.0.1:{site.port}/.reviewhub/before.css").raise_for_status()
        wait_until(lambda: proxy.idle_seconds(site.job.id) > 0.2, "it to be idle", 20)
    idle = proxy.idle_seconds(site.job.id)

    site.get(headers={"Cookie": ""})

    assert proxy.idle_seconds(site.job.id) > idle


def test_a_websocket_carries_messages_its_protocol_and_its_close(serve):
    async def shout(request):
        peer = web.WebSocketResponse(protocols=["chat"])
        await peer.prepare(request)
        await peer.send_str((await peer.receive_str()).upper())
        await peer.send_bytes(await peer.receive_bytes())
        await peer.close(code=4001)
        return peer

    site = serve(shout)

    async def talk():
        async with (
            aiohttp.ClientSession(headers={"Host": site.host, "Cookie": site.cookie}) as session,
            session.ws_connect(
                f"http://127.0.0.1:{site.port}", protocols=["old", "chat"], origin=site.origin
            ) as peer,
        ):
            await peer.send_str("hello")
            await peer.send_bytes(b"\x00\xff")
            return peer.protocol, [(await peer.receive()).data for _ in range(3)]

    with ThreadPoolExecutor() as pool:
        assert pool.submit(asyncio.run, talk()).result() == ("chat", ["HELLO", b"\x00\xff", 4001])


def test_a_stopped_program_is_explained(serve, tmp_path):
    reply = serve(Upstream(tmp_path / "gone")).get()

    assert reply.status_code == 502
    assert "does not answer" in reply.text


def test_half_a_reply_does_not_pass_for_a_whole_one(serve):
    async def dies(request):
        response = web.StreamResponse()
        await response.prepare(request)
        await response.write(b"half")
        request.transport.close()
        return response

    with pytest.raises(httpx.RemoteProtocolError):
        serve(dies).get()


def test_a_busy_port_is_refused():
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(OSError, match="in use"),
        Proxy(host="127.0.0.1", port=taken.getsockname()[1]),
    ):
        pass
