"""Opening a tracker, and testing what an admin typed."""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlsplit

from reviewhub.core.adapters.errors import ForgeError, ForgeRefused, NotFound
from reviewhub.intent.adapters import jira, linear
from reviewhub.intent.adapters.base import TrackerAccess, TrackerAdapter
from reviewhub.intent.domain.intent import TrackerKind

TIMEOUT_SECONDS = 8.0
ATLASSIAN_GATEWAY = "https://api.atlassian.com"


def open_tracker(access: TrackerAccess, timeout_seconds: float = TIMEOUT_SECONDS) -> TrackerAdapter:
    if access.kind is TrackerKind.LINEAR:
        return linear.Linear(access, timeout_seconds)
    return jira.Jira(access, timeout_seconds)


def tested(access: TrackerAccess, project_keys: Sequence[str]) -> TrackerAccess:
    """The same access with the addresses that work. `api_url` may be empty, for the usual one."""
    is_linear = access.kind is TrackerKind.LINEAR
    direct = (access.api_url or linear.API_URL) if is_linear else access.web_url
    try:
        return _tested(replace(access, api_url=direct), project_keys)
    except ForgeRefused:
        if not (gateway := _gateway(access)):
            raise
    scoped = jira.scoped_api_url(access.web_url, gateway, TIMEOUT_SECONDS)
    return _tested(replace(access, api_url=scoped), project_keys)


def cause_of(error: Exception) -> str:
    """Rewords the HTTP client's errors, which are written for forges."""
    return re.sub(r"\b([Tt]he|a|of) forge(?![\w-]|\.\w)", r"\1 tracker", str(error))


def _tested(access: TrackerAccess, project_keys: Sequence[str]) -> TrackerAccess:
    with closing(open_tracker(access)) as tracker:
        try:
            web_url = tracker.web_url()
        except NotFound as error:
            raise ForgeError(f"{error} Check the address and the kind of tracker.") from None
        if missing := [key for key in project_keys if not tracker.has_project(key)]:
            raise NotFound(
                f"The token works, but sees no project with the key {' or '.join(missing)}. "
                "Check the spelling, and what the token's account may read."
            )
    return replace(access, web_url=web_url)


def _gateway(access: TrackerAccess) -> str:
    """Another site's token is sent to Atlassian only if the admin said so."""
    if access.kind is not TrackerKind.JIRA_CLOUD:
        return ""
    if access.api_url not in ("", access.web_url):
        return access.api_url.partition(jira.GATEWAY_PATH)[0]
    is_atlassian = (urlsplit(access.web_url).hostname or "").endswith(".atlassian.net")
    return ATLASSIAN_GATEWAY if is_atlassian else ""
