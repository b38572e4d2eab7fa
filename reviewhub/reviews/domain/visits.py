"""How a visit earns its grade, how long a check took, and what a preview's probe may tell us."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from reviewhub.core.domain.tiers import Grade

LONGEST_ABSENCE_SECONDS = 600
# Both run from the press of the button. A sleeping preview can take minutes to wake.
TOKEN_LIFE = timedelta(minutes=10)
KEY_LIFE = timedelta(hours=4)
MAX_PAGES = 100
MAX_ERRORS = 20
MAX_CLICKS_A_SECOND = 10
TEXT_LIMIT = 300
_PAGE = re.compile(r"/[^?#;]*(#!?/[^?#&=]*)?")
_QUERY = re.compile(r"\?\S+")
_FRAGMENT = re.compile(r"(/[^\s#]*)#\S*")
_CREDENTIALS = re.compile(r"(?<=://)[^\s/]*@")


def believable_seconds(claimed: float, *, elapsed: float, already_counted: float) -> float:
    """Caps the browser's reported time at what has elapsed on the server."""
    return max(0.0, min(claimed, elapsed - already_counted))


def counted_absence(seconds: float, *, active_seconds: float, earlier: float = 0) -> float:
    """Unverified time away is capped. Time that the probe saw is added on top.

    `earlier` is how much of the same absence has been counted already.
    """
    return min(seconds, max(LONGEST_ABSENCE_SECONDS - earlier, 0) + active_seconds)


def best_grade(grades: Iterable[Grade]) -> Grade:
    return max(grades, key=lambda grade: grade.strength, default=Grade.NONE)


@dataclass(frozen=True, slots=True)
class ProbeReport:
    """What happened since the last report."""

    seconds: float = 0
    clicks: int = 0
    inputs: int = 0
    pages: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    commit: str = ""

    @property
    def has_input(self) -> bool:
        return self.inputs > 0 or self.clicks > 0


def script_tag(base_url: str) -> str:
    # Without `crossorigin`, fetching the script from a same-site preview would send cookies.
    return f'<script async crossorigin="anonymous" src="{base_url}/probe.js"></script>'


def loader_tag(base_url: str) -> str:
    """Loads the probe only during a visit, so Chrome prompts no other user for local access."""
    return f"<script>{_loader(base_url)}</script>"


def loader_hash(base_url: str) -> str:
    """What allows `loader_tag` in a content security policy."""
    digest = hashlib.sha256(_loader(base_url).encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def with_token(url: str, token: str) -> str:
    return f"{url}{'&' if '#' in url else '#'}reviewhub={token}"


def add_pages(known: list[str], reported: Iterable[str]) -> list[str]:
    """The latest are kept, since a finding points to the last. A reload is not another page."""
    pages = list(known)
    for text in reported:
        if (match := _PAGE.match(_printable(text))) and pages[-1:] != [match[0]]:
            pages.append(match[0])
    return pages[-MAX_PAGES:]


def add_errors(known: list[str], reported: Iterable[str]) -> list[str]:
    scrubbed = (_without_secrets(_printable(text)).strip() for text in reported)
    return list(dict.fromkeys([*known, *filter(None, scrubbed)]))[-MAX_ERRORS:]


def _loader(base_url: str) -> str:
    # The navigation's entry still has the token after a router has changed the address.
    return (
        "try{if(/[#&]reviewhub=/.test(location.href+"
        'performance.getEntriesByType("navigation")[0]?.name)||sessionStorage.reviewhub)'
        '{const s=document.createElement("script");s.crossOrigin="anonymous";'
        f"s.src={json.dumps(f'{base_url}/probe.js')};"
        "Object.assign(s.dataset,document.currentScript.dataset);document.head.append(s)}}catch{}"
    )


def _without_secrets(text: str) -> str:
    return _CREDENTIALS.sub("", _FRAGMENT.sub(r"\1", _QUERY.sub("", text)))


def _printable(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text[:TEXT_LIMIT])
