"""Sanitising untrusted text and links for storing, showing and posting."""

import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BeforeValidator

URL_LIMIT = 2000
# Invisible, and unlike a zero-width space it never lets a line break.
JOINER = "\N{WORD JOINER}"
# Each pattern ends where the joiner goes. Addresses and longer paths are left whole, since
# someone will copy them.
_TRIGGERS = (
    r"(?<![a-z0-9])@(?=\w)",
    r"@(?=\w)(?![\w-]+\.[a-z])",
    r"^[^\w/\n]*/(?=[a-z][\w-]*+(?![/.]\w))",
    r"(?<=\s)/(?=[a-z][\w-]*+(?![/.]\w))",
    r"/(?=bns:)",
    r"(?<![a-z])(?=(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)"
    r"|implement(?:s|ed|ing)?|reopen(?:s|ed)?)[\s:*_]{1,20}(?:issues?\s{1,20})?"
    r"(?:[\w./-]{0,200}[#!]\d|gh-\d|https?://|(?-i:[A-Z]{2,20})-\d))[a-z]",
)
_PATTERNS = tuple(re.compile(each, re.IGNORECASE | re.MULTILINE) for each in _TRIGGERS)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def is_web_link(url: str) -> bool:
    # Browsers read a backslash as a slash and drop control characters; Python does neither.
    if len(url) > URL_LIMIT or not url.isprintable() or " " in url or "\\" in url:
        return False
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def inert(text: str) -> str:
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\g<0>{JOINER}", text)
    return text


def storable(text: str) -> str:
    """PostgreSQL refuses NUL and lone surrogates, though JSON and git carry both."""
    return _UNSTORABLE.sub("\ufffd", text)


def _storable_or_empty(value: Any) -> Any:
    if value is None:
        return ""
    return storable(value) if isinstance(value, str) else value


# For the fields of a reply, where null means empty.
Text = Annotated[str, BeforeValidator(_storable_or_empty)]
