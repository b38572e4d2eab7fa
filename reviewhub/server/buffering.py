"""Receives each request whole on the event loop, so that a slow client holds no web thread."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.conf import settings
from django.urls import Resolver404, resolve

from reviewhub.core.web import limits
from reviewhub.evidence import api as evidence
from reviewhub.sync import web as sync
from reviewhub.system.web import form_limits

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Any, Any, Any], Awaitable[None]]

SILENCE_SECONDS = 30.0
# Each byte extends the deadline at this rate, so a trickling client still times out.
SLOWEST_BYTES_A_SECOND = 500
IN_MEMORY_BYTES = 256 * 1024
# Senders are not yet authenticated, so they must not be able to fill the disk.
MAX_BYTES_ON_DISK = 1024 * limits.MEGABYTE

_LARGEST_BY_ROUTE = {
    **form_limits.LARGEST_UPLOADS,
    "hook": sync.LARGEST_BODY,
    "settings:github_app_webhook": sync.LARGEST_BODY,
    "api:upload_evidence": evidence.LARGEST_BODY,
}
_FRAMING = (b"content-length", b"transfer-encoding")


class _Refused(Exception):
    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


class BufferedRequests:
    """ASGI middleware. The application always gets a Content-Length, even for a chunked body."""

    def __init__(self, application: Application) -> None:
        self._application = application
        self._bodies: dict[IO[bytes], int] = {}

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        with SpooledTemporaryFile(IN_MEMORY_BYTES) as body:
            try:
                size = await self._receive(scope, receive, body)
                # WSGI spells X_Forwarded_For as it does the header that a proxy vouches for.
                headers = [h for h in scope["headers"] if h[0] not in _FRAMING and b"_" not in h[0]]
                scope = {**scope, "headers": [*headers, (b"content-length", b"%d" % size)]}
                body.seek(0)
                await self._application(scope, partial(_next_chunk, body), send)
            except _Refused as refusal:
                await _answer(send, refusal)
            finally:
                self._bodies.pop(body, None)

    async def _receive(self, scope: Message, receive: Receive, body: IO[bytes]) -> int:
        """Returns the size. A body that is too large is left unread, for its route to refuse."""
        declared = int(dict(scope["headers"]).get(b"content-length", 0))
        if _is_too_large(scope["path"], declared):
            return declared
        loop, size, has_more = asyncio.get_running_loop(), 0, True
        deadline = loop.time() + SILENCE_SECONDS
        while has_more:
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                raise _Refused(408, "The request stalled. Send it again.") from None
            if message["type"] == "http.disconnect":
                raise _Refused(400, "The request was cut short.")
            chunk, has_more = message.get("body", b""), message.get("more_body", False)
            size += len(chunk)
            if not declared and _is_too_large(scope["path"], size):
                return size
            self._store(body, chunk, size)
            earned = len(chunk) / SLOWEST_BYTES_A_SECOND
            deadline = min(deadline + earned, loop.time() + SILENCE_SECONDS)
        if size < declared:
            raise _Refused(400, "The request was cut short.")
        return size

    def _store(self, body: IO[bytes], chunk: bytes, size: int) -> None:
        if size > IN_MEMORY_BYTES:
            self._bodies[body] = size
            if sum(self._bodies.values()) > MAX_BYTES_ON_DISK:
                raise _Refused(503, "Too many uploads are under way. Try again in a minute.")
        try:
            body.write(chunk)
            body.flush()
        except OSError:
            raise _Refused(503, "The server has no room for the upload. Tell an admin.") from None


def _is_too_large(path: str, size: int) -> bool:
    if size <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        return False
    try:
        return size > _LARGEST_BY_ROUTE.get(resolve(path).view_name, 0)
    except Resolver404:
        return True


async def _next_chunk(body: IO[bytes]) -> Message:
    chunk = body.read(IN_MEMORY_BYTES)
    return {"type": "http.request", "body": chunk, "more_body": len(chunk) == IN_MEMORY_BYTES}


async def _answer(send: Send, refusal: _Refused) -> None:
    headers = [(b"content-type", b"text/plain; charset=utf-8"), (b"connection", b"close")]
    await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
    await send({"type": "http.response.body", "body": f"{refusal}\n".encode()})
