"""Passes requests and WebSockets to the program in a container."""

import asyncio
import zlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

import aiohttp
from aiohttp import web
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from reviewhub.runner.proxy import guard, pages
from reviewhub.runner.proxy.injection import Injection

CHUNK_BYTES = 64 * 1024
MESSAGE_BYTES = 16 * 1024 * 1024
_HOP_BY_HOP = (
    "connection",
    "expect",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
)
# Besides these, nginx in front would obey a reply's X-Accel headers.
_DROPPED_PREFIXES = ("forwarded", "x-forwarded-", "sec-websocket-", "x-accel-")

_Socket = web.WebSocketResponse | aiohttp.ClientWebSocketResponse


@dataclass(frozen=True)
class Upstream:
    # Not a port, which any program on the machine could reach without being admitted.
    socket: Path

    async def respond(self, request: web.BaseRequest, injection: Injection) -> web.StreamResponse:
        url = URL.build(
            scheme="http",
            host="environment",
            path=request.rel_url.raw_path,
            query_string=request.rel_url.raw_query_string,
            encoded=True,
        )
        headers = _request_headers(request, URL(injection.origin))
        async with _open_session(self.socket) as session:
            if request.headers.get("Upgrade", "").lower() == "websocket":
                return await _carry_websocket(request, session, url, headers)
            try:
                reply = await session.request(
                    request.method,
                    url,
                    headers=headers,
                    data=request.content if request.body_exists else None,
                    allow_redirects=False,
                )
            except aiohttp.ClientError:
                return pages.no_answer()
            async with reply:
                return await _relay(request, reply, injection)


def _open_session(socket: Path) -> aiohttp.ClientSession:
    """One for each request: small servers close idle connections unannounced."""
    return aiohttp.ClientSession(
        connector=aiohttp.UnixConnector(str(socket), force_close=True),
        timeout=aiohttp.ClientTimeout(sock_connect=10),
        auto_decompress=False,
        skip_auto_headers=("Accept", "Content-Type", "User-Agent"),
        max_field_size=CHUNK_BYTES,
    )


def _end_to_end(headers: CIMultiDictProxy[str]) -> CIMultiDict[str]:
    return CIMultiDict(
        (name, value)
        for name, value in headers.items()
        if name.lower() not in _HOP_BY_HOP and not name.lower().startswith(_DROPPED_PREFIXES)
    )


def _request_headers(request: web.BaseRequest, origin: URL) -> CIMultiDict[str]:
    headers = _end_to_end(request.headers)
    headers.popall("Cookie", [])
    if cookies := guard.cookies_for_upstream(request):
        headers["Cookie"] = cookies
    # Only what can be unpacked here, to add the probe.
    takes_gzip = "gzip" in headers.get("Accept-Encoding", "")
    headers["Accept-Encoding"] = "gzip" if takes_gzip else "identity"
    headers["X-Forwarded-For"] = request.remote or ""
    headers["X-Forwarded-Host"] = request.host
    headers["X-Forwarded-Port"] = str(origin.port)
    headers["X-Forwarded-Proto"] = origin.scheme
    return headers


async def _relay(
    request: web.BaseRequest, reply: aiohttp.ClientResponse, injection: Injection
) -> web.StreamResponse:
    response = web.StreamResponse(status=reply.status, headers=_end_to_end(reply.headers))
    encoding = reply.headers.get("Content-Encoding", "identity").lower()
    is_packed = encoding in ("gzip", "deflate")
    body: AsyncIterator[bytes] = reply.content.iter_any()
    try:
        is_readable = is_packed or encoding == "identity"
        if is_readable and injection.applies_to(request, reply.status, reply.content_type):
            await injection.send(request, response, _unpacked(body) if is_packed else body)
        else:
            await response.prepare(request)
            async for chunk in body:
                await response.write(chunk)
    except (aiohttp.ClientError, zlib.error):
        if not response.prepared:
            return pages.no_answer()
        # A proper ending would pass half a reply off as whole.
        if request.transport:
            request.transport.close()
    return response


async def _unpacked(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """In small pieces, however well it was packed."""
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    async for chunk in body:
        while not unpacker.eof and (piece := unpacker.decompress(chunk, CHUNK_BYTES)):
            yield piece
            chunk = unpacker.unconsumed_tail


async def _carry_websocket(
    request: web.BaseRequest, session: aiohttp.ClientSession, url: URL, headers: CIMultiDict[str]
) -> web.StreamResponse:
    offered = request.headers.get("Sec-WebSocket-Protocol", "").replace(",", " ").split()
    try:
        inner = await session.ws_connect(
            url, headers=headers, protocols=offered, max_msg_size=MESSAGE_BYTES
        )
    except aiohttp.ClientError:
        return pages.no_answer()
    async with inner:
        # Pings find a browser that has vanished, which would keep the environment from idling.
        outer = web.WebSocketResponse(
            protocols=[inner.protocol] if inner.protocol else [],
            max_msg_size=MESSAGE_BYTES,
            heartbeat=30,
        )
        await outer.prepare(request)
        await asyncio.gather(_pump(inner, outer), _pump(outer, inner), return_exceptions=True)
    return outer


async def _pump(source: _Socket, sink: _Socket) -> None:
    while True:
        message = await source.receive()
        if message.type is aiohttp.WSMsgType.TEXT:
            await sink.send_str(message.data)
        elif message.type is aiohttp.WSMsgType.BINARY:
            await sink.send_bytes(message.data)
        elif message.type is aiohttp.WSMsgType.CLOSE:
            code = message.data or aiohttp.WSCloseCode.OK
            await sink.close(code=code, message=(message.extra or "").encode())
            return
        else:
            await sink.close(code=aiohttp.WSCloseCode.GOING_AWAY)
            return
