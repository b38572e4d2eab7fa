"""The forward proxy that is a container's only way out."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from ipaddress import IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit, urlunsplit

from reviewhub.runner.log import JobLog
from reviewhub.runner.tunnel import Streams

_TIMEOUT_SECONDS = 30
_GLOBAL_UNICAST = ip_network("2000::/3")
# A cloud's own services at a public address: Azure's platform, and the protocol assignments.
_PLATFORMS = (ip_network("168.63.129.16/32"), ip_network("192.0.0.0/24"))
_HOP_HEADERS = (b"proxy-", b"connection:", b"keep-alive:")


def is_public(text: str) -> bool:
    address = ip_address(text)
    # The other IPv6 ranges, and 6to4, can stand for any IPv4 address.
    if isinstance(address, IPv6Address) and (address not in _GLOBAL_UNICAST or address.sixtofour):
        return False
    if not address.is_global or address.is_multicast or any(address in n for n in _PLATFORMS):
        return False
    # Only an address of this machine can be bound.
    with (
        suppress(OSError),
        socket.socket(socket.AF_INET6 if ":" in text else socket.AF_INET) as own,
    ):
        own.bind((text, 0))
        return False
    return True


async def forward(client: Streams, *, allows: Callable[[str], bool], log: JobLog) -> None:
    """Serves one CONNECT, or one plain HTTP request."""
    reader, writer = client
    with closing(writer):
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                host, port, request = _parse(await reader.readuntil(b"\r\n\r\n"))
                upstream = await _connect(host, port, allows)
        except PermissionError:
            log.say(
                f"Refused a connection to {host}: it is not a public address. "
                "An admin can allow those in the recipe, under Network and limits."
            )
            _answer(writer, "403 Forbidden")
        except (ValueError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
            _answer(writer, "400 Bad Request")
        except OSError:
            _answer(writer, "502 Bad Gateway")
        else:
            with closing(upstream[1]):
                if request:
                    upstream[1].write(request)
                else:
                    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                await asyncio.gather(_copy(reader, upstream[1]), _copy(upstream[0], writer))


def _parse(head: bytes) -> tuple[str, int, bytes]:
    """The host, the port, and the request to send there, which is empty for CONNECT."""
    first, *headers = head.strip().split(b"\r\n")
    method, target, version = first.decode("ascii").split(" ")
    is_tunnel = method == "CONNECT"
    url = urlsplit(f"http://{target}" if is_tunnel else target)
    if url.scheme != "http" or not url.hostname:
        raise ValueError(target)
    path = urlunsplit(("", "", url.path or "/", url.query, ""))
    kept = [header for header in headers if not header.lower().startswith(_HOP_HEADERS)]
    lines = [f"{method} {path} {version}".encode(), *kept, b"Connection: close", b"", b""]
    return url.hostname, url.port or 80, b"" if is_tunnel else b"\r\n".join(lines)


async def _connect(host: str, port: int, allows: Callable[[str], bool]) -> Streams:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    # By address, so that a second look-up cannot give another answer.
    addresses = [address for *_, (address, *_) in found if allows(str(address))]
    if not addresses:
        raise PermissionError
    for address in addresses:
        with suppress(OSError):
            return await asyncio.wait_for(asyncio.open_connection(str(address), port), 10)
    raise ConnectionError


def _answer(writer: asyncio.StreamWriter, status: str) -> None:
    writer.write(f"HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode())


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
        writer.write_eof()
    except OSError:
        writer.close()
