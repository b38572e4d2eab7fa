"""Carries many connections, in both directions, over one pair of pipes.

This file is also the whole program of the relay container, so it uses the standard library alone.
"""

import asyncio
import itertools
import struct
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

# Where the containers find the runner's forward proxy, on their own loopback.
PROXY_PORT = 19128
MAX_STREAMS = 512
_HEADER = struct.Struct("!BQI")
_HELLO, _OPEN, _DATA, _TAKEN, _END, _RESET = range(6)
# Chunks under way for one stream, so that a slow reader holds up no other and fills no memory.
_WINDOW = 8


class _Stream:
    def __init__(self) -> None:
        self.incoming: asyncio.Queue[tuple[int, bytes]] = asyncio.Queue()
        self.window = asyncio.Semaphore(_WINDOW)


class Tunnel:
    def __init__(
        self, pipes: Streams, connect: Callable[[], Awaitable[Streams]], *, first_id: int
    ) -> None:
        """`connect` answers the far end's connections. One end's ids are odd, the other's even."""
        self._reader, self._writer = pipes
        self._connect = connect
        self._ids = itertools.count(first_id, 2)
        self._streams: dict[int, _Stream] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_closed = False
        self.greeted = asyncio.Event()

    async def run(self) -> None:
        """Returns when the far end has gone."""
        self._send(_HELLO, 0)
        try:
            with suppress(asyncio.IncompleteReadError, OSError):
                while True:
                    kind, number, size = _HEADER.unpack(
                        await self._reader.readexactly(_HEADER.size)
                    )
                    self._receive(kind, number, await self._reader.readexactly(size))
        finally:
            self._is_closed = True
            for task in self._tasks:
                task.cancel()

    def accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if self._is_closed or len(self._streams) >= MAX_STREAMS:
            writer.close()
            return
        number = next(self._ids)
        self._send(_OPEN, number)
        self._start(number, (reader, writer))

    def _receive(self, kind: int, number: int, data: bytes) -> None:
        if kind == _HELLO:
            self.greeted.set()
        elif kind == _OPEN:
            self._start(number, None)
        elif stream := self._streams.get(number):
            if kind == _TAKEN:
                stream.window.release()
            else:
                stream.incoming.put_nowait((kind, data))

    def _send(self, kind: int, number: int, data: bytes = b"") -> None:
        if not self._is_closed:
            self._writer.write(_HEADER.pack(kind, number, len(data)) + data)

    def _start(self, number: int, connection: Streams | None) -> None:
        self._streams[number] = _Stream()
        task = asyncio.create_task(self._carry(number, connection))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _carry(self, number: int, connection: Streams | None) -> None:
        try:
            reader, writer = connection or await self._connect()
            sending = asyncio.create_task(self._send_all(number, reader))
            try:
                await self._deliver(number, writer, sending)
            finally:
                sending.cancel()
                writer.close()
        except OSError:
            pass
        finally:
            del self._streams[number]
            self._send(_RESET, number)

    async def _send_all(self, number: int, reader: asyncio.StreamReader) -> None:
        stream = self._streams[number]
        try:
            while data := await reader.read(65536):
                await stream.window.acquire()
                self._send(_DATA, number, data)
        except OSError:
            stream.incoming.put_nowait((_RESET, b""))
        else:
            self._send(_END, number)

    async def _deliver(
        self, number: int, writer: asyncio.StreamWriter, sending: asyncio.Task[None]
    ) -> None:
        incoming = self._streams[number].incoming
        while True:
            kind, data = await incoming.get()
            if kind == _RESET:
                return
            if kind == _END:
                sending.add_done_callback(lambda _: incoming.put_nowait((_RESET, b"")))
            # A server may answer and close before it has read a whole request.
            with suppress(OSError):
                if kind == _END:
                    writer.write_eof()
                    continue
                if writer.is_closing():
                    await sending
                    return
                writer.write(data)
                await writer.drain()
            self._send(_TAKEN, number)


async def _relay(port: int) -> None:
    async def connect() -> Streams:
        try:
            return await asyncio.open_connection("127.0.0.1", port)
        except OSError:
            return await asyncio.open_connection("::1", port)

    loop = asyncio.get_running_loop()
    reader = asyncio.StreamReader()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    transport, protocol = await loop.connect_write_pipe(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), sys.stdout
    )
    tunnel = Tunnel(
        (reader, asyncio.StreamWriter(transport, protocol, None, loop)), connect, first_id=2
    )
    await asyncio.start_server(tunnel.accept, "127.0.0.1", PROXY_PORT)
    await tunnel.run()


if __name__ == "__main__":
    asyncio.run(_relay(int(sys.argv[1])))
