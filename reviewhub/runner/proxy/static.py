"""Serves a folder that a pull wrote: its regular files only, and no dotfiles."""

import codecs
import mimetypes
import re
import stat
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from aiohttp import web

from reviewhub.runner.proxy import pages
from reviewhub.runner.proxy.injection import Injection

CHUNK_BYTES = 64 * 1024
# Python's own table, since the machine's differs from one to the next.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".map": "application/json",
    ".md": "text/plain",
    ".ogg": "audio/ogg",
    ".otf": "font/otf",
    ".ttf": "font/ttf",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".xhtml": "application/xhtml+xml",
}
# On Windows, a backslash or a colon leads out of the folder.
_HIDDEN = re.compile(r"^\.|[\\:\x00]")
_NAMES_CHARSET = re.compile(rb"<meta[^<>]+charset|^@charset", re.IGNORECASE)


@dataclass(frozen=True)
class StaticFiles:
    root: Path
    folder: str = "."
    # A single-page application draws the pages that have no file.
    is_app: bool = False

    async def respond(self, request: web.BaseRequest, injection: Injection) -> web.StreamResponse:
        if request.method not in ("GET", "HEAD"):
            raise web.HTTPMethodNotAllowed(request.method, ["GET", "HEAD"])
        path = request.path
        if not path.endswith("/") and self._find(f"{path}/index.html"):
            location = "/" + request.rel_url.raw_path.lstrip("/\\") + "/"
            query = request.rel_url.raw_query_string
            return web.Response(
                status=302, headers={"Location": location + (query and f"?{query}")}
            )
        names = [f"{path}index.html"] if path.endswith("/") else [path, f"{path}.html"]
        if found := next(filter(None, map(self._find, names)), None):
            return await _send(request, found, 200, injection)
        if found := self._find("404.html"):
            return await _send(request, found, 404, injection)
        if self.is_app and not PurePosixPath(path).suffix and (found := self._find("index.html")):
            return await _send(request, found, 200, injection)
        return pages.not_found()

    def _find(self, path: str) -> Path | None:
        names = [name for name in path.split("/") if name]
        folders = [name for name in self.folder.split("/") if name]
        if ".." in folders or any(map(_HIDDEN.search, names)):
            return None
        found, mode = self.root, stat.S_IFDIR
        for name in (*folders, *names):
            if not stat.S_ISDIR(mode):
                return None
            found /= name
            try:
                mode = found.lstat().st_mode
            except (OSError, ValueError):
                return None
        return found if stat.S_ISREG(mode) else None


async def _send(
    request: web.BaseRequest, file: Path, status: int, injection: Injection
) -> web.StreamResponse:
    kind = _TYPES.get(file.suffix.lower(), "application/octet-stream")
    charset = "; charset=utf-8" if kind.startswith("text/") and _is_plain_utf8(file) else ""
    headers = {"Content-Type": kind + charset, "X-Content-Type-Options": "nosniff"}
    if not injection.applies_to(request, status, kind):
        return web.FileResponse(file, status=status, headers=headers)
    response = web.StreamResponse(status=status, headers=headers)
    await injection.send(request, response, _chunks(file))
    return response


def _is_plain_utf8(file: Path) -> bool:
    """A charset in the header would overrule the file's own."""
    with file.open("rb") as opened:
        start = opened.read(CHUNK_BYTES)
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeDecodeError:
        return False
    return not _NAMES_CHARSET.search(start[:1024])


async def _chunks(file: Path) -> AsyncIterator[bytes]:
    with file.open("rb") as opened:
        while chunk := opened.read(CHUNK_BYTES):
            yield chunk
