"""Adds the probe, or the mark of a Before page, to HTML as it streams past."""

import codecs
import html
import re
import secrets
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from urllib.parse import urljoin

from aiohttp import web
from multidict import CIMultiDict

from reviewhub.recipes.domain.protocol import RunnerJob

BEFORE_STYLESHEET = "/.reviewhub/before.css"
BEFORE_STYLE = """html::after {
  content: "Before this change"; position: fixed; inset: auto auto 12px 12px; z-index: 2147483647;
  padding: 6px 12px; border-radius: 6px; background: #7a4100; color: #fff;
  font: 600 14px/1.4 system-ui, sans-serif; pointer-events: none;
}"""
HEAD_BYTES = 256 * 1024
# An app's service worker would otherwise answer the next Open itself, with its cached page.
_WORKER_BYPASS = (
    b'addEventListener("fetch",e=>new URL(e.request.url).pathname.startsWith("/.reviewhub/")'
    b"&&e.stopImmediatePropagation());"
)

_POLICY = "Content-Security-Policy"
# Bounded, so that a page of unclosed tags cannot stall the proxy.
_ATTRIBUTES = r"""(?:[^<>"']|"[^"]*"|'[^']*'){0,200}"""
# Tags go after these, so the doctype stays first and the charset stays near the start.
_OPENING = re.compile(
    rf"(?:\xef\xbb\xbf|\ufeff)?(?:\s|<!--.*?-->|<(?:!doctype|\?xml|html|head|meta)\b{_ATTRIBUTES}>)*",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_WHOLE_PAGE = re.compile(r"<(?:!doctype|html)\b", re.IGNORECASE)
_END_OF_HEAD = re.compile(rb"</head\s*>|<body[\s>]", re.IGNORECASE)
_META = re.compile(rf"<meta\b{_ATTRIBUTES}>", re.IGNORECASE)
_IS_POLICY = re.compile(r"""http-equiv\s*=\s*["']?content-security-policy["'\s]""", re.IGNORECASE)
_CONTENT = re.compile(r"""(\scontent\s*=\s*)("[^"]*"|'[^']*')""", re.IGNORECASE)


@dataclass(frozen=True)
class Injection:
    job: RunnerJob
    origin: str
    nonce: str = field(default_factory=lambda: secrets.token_urlsafe(16))

    def applies_to(self, request: web.BaseRequest, status: int, content_type: str) -> bool:
        if _is_service_worker(request):
            return status == 200
        return (
            bool(self.job.probe_url or self.job.is_before)
            and content_type == "text/html"
            and request.method != "HEAD"
            and status not in (204, 206, 304)
            and request.headers.get("Sec-Fetch-Dest") not in ("iframe", "frame")
        )

    async def send(
        self,
        request: web.BaseRequest,
        response: web.StreamResponse,
        body: AsyncIterator[bytes],
    ) -> None:
        """Holds back only the page's head. `body` is not compressed."""
        self._rewrite_headers(response.headers)
        head = b""
        async for chunk in body:
            head += chunk
            if len(head) >= HEAD_BYTES or _END_OF_HEAD.search(head):
                break
        await response.prepare(request)
        await response.write(self._rewrite_head(head, request, response.charset or ""))
        async for chunk in body:
            await response.write(chunk)

    def _rewrite_headers(self, headers: CIMultiDict[str]) -> None:
        # With a validator, a 304 would bring back the policy that blocks the probe.
        for name in ("Content-Length", "Content-Encoding", "ETag", "Last-Modified"):
            headers.popall(name, [])
        for name in (_POLICY, f"{_POLICY}-Report-Only"):
            for policies in headers.popall(name, []):
                headers.add(name, ", ".join(map(self._widen, policies.split(","))))

    def _rewrite_head(self, head: bytes, request: web.BaseRequest, charset: str) -> bytes:
        if _is_service_worker(request):
            return _WORKER_BYPASS + head
        encoding = _encoding_of(head, charset)
        whole = len(head) if encoding == "latin-1" else len(head) // 2 * 2
        text = head[:whole].decode(encoding, "surrogatepass")
        if not _is_navigation(request) and not _WHOLE_PAGE.search(_opening_of(text)):
            # A fragment, which a script will put into a page that has the probe.
            return head
        text = _META.sub(self._rewrite_meta, text)
        opening = _opening_of(text)
        text = opening + self._tags() + text[len(opening) :]
        return text.encode(encoding, "surrogatepass") + head[whole:]

    def _tags(self) -> str:
        tags = ""
        if self.job.probe_url:
            tags += (
                f'<script async crossorigin="anonymous" src="{html.escape(self.job.probe_url)}" '
                f'data-commit="{html.escape(self.job.sha)}" nonce="{self.nonce}"></script>'
            )
        if self.job.is_before:
            tags += f'<link rel="stylesheet" href="{BEFORE_STYLESHEET}">'
        return tags.encode("ascii", "xmlcharrefreplace").decode()

    def _rewrite_meta(self, tag: re.Match[str]) -> str:
        def widen(content: re.Match[str]) -> str:
            policy = html.escape(self._widen(html.unescape(content[2][1:-1])))
            return f'{content[1]}"{policy.encode("ascii", "xmlcharrefreplace").decode()}"'

        return _CONTENT.sub(widen, tag[0]) if _IS_POLICY.search(tag[0]) else tag[0]

    def _widen(self, policy: str) -> str:
        """Allows what is added and no more, so the page still breaks where it would in use."""
        directives: dict[str, list[str]] = {}
        for words in filter(None, map(str.split, policy.split(";"))):
            directives.setdefault(words[0].lower(), words[1:])

        def allow(kind: str, *sources: str) -> None:
            names = (f"{kind}-elem", kind, "default-src")
            if not (deciding := next((name for name in names if name in directives), None)):
                return
            kept = [word for word in directives[deciding] if word.lower() != "'none'"]
            # This word voids addresses. Without it, a nonce would void 'unsafe-inline'.
            if kind == "script-src" and "'strict-dynamic'" in map(str.lower, kept):
                sources = (f"'nonce-{self.nonce}'",)
            directives[kind if deciding == "default-src" else deciding] = [*kept, *sources]

        if self.job.probe_url:
            folder = urljoin(self.job.probe_url, "probe/")
            allow("script-src", self.job.probe_url, folder)
            allow("connect-src", folder)
        if self.job.is_before:
            allow("style-src", self.origin + BEFORE_STYLESHEET)
        return "; ".join(" ".join([name, *sources]) for name, sources in directives.items())


def _is_service_worker(request: web.BaseRequest) -> bool:
    return request.headers.get("Service-Worker") == "script"


def _is_navigation(request: web.BaseRequest) -> bool:
    if destination := request.headers.get("Sec-Fetch-Dest"):
        return destination == "document"
    return request.headers.get("Accept", "").startswith("text/html")


def _opening_of(text: str) -> str:
    return found[0] if (found := _OPENING.match(text)) else ""


def _encoding_of(head: bytes, charset: str) -> str:
    """Latin-1 keeps every byte, and tags are the same in all of the web's encodings but UTF-16."""
    if head.startswith(codecs.BOM_UTF16_LE):
        return "utf-16-le"
    if head.startswith(codecs.BOM_UTF16_BE) or charset.lower() == "utf-16be":
        return "utf-16-be"
    return "utf-16-le" if charset.lower() in ("utf-16", "utf-16le") else "latin-1"
