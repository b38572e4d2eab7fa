"""A runner's wildcard address, and the host names under it."""

import re
from functools import cache
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList

_WILDCARD = re.compile(r"https?://\*\.((?:[a-z0-9-]+\.)*[a-z][a-z0-9-]*)(?::(\d{1,5}))?")


def address_fault(address: str, *, base_url: str) -> str:
    """Empty if environments may be served there."""
    found = _WILDCARD.fullmatch(address)
    if not found or int(found[2] or 0) > 65535:
        return (
            "The address must look like https://*.previews.example.net or http://*.localhost:8100."
        )
    own = (urlsplit(base_url).hostname or "").rstrip(".")
    site = _site_of(own)
    # Browsers take localhost for a public suffix, so each name under it is a site of its own.
    if site == _site_of(f"label.{found[1]}") or (site == own == found[1] != "localhost"):
        return (
            f"{address} shares the domain {site} with ReviewHub, so a pull's code could set "
            "cookies for it. Use a wildcard under another registered domain."
        )
    return ""


def origin_of(address: str, label: str) -> str:
    return address.replace("*", label)


def _site_of(host: str) -> str:
    return _suffixes().privatesuffix(host) or host


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()
