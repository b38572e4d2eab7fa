"""Deployments that a forge records, and what they say of an environment."""

import re
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlsplit

from reviewhub.core.domain.text import is_web_link
from reviewhub.environments.domain.environments import EnvironmentState

_DASHBOARD_HOSTS = frozenset(
    {
        "app.coolify.io",
        "app.netlify.com",
        "app.uffizzi.com",
        "dash.cloudflare.com",
        "dashboard.heroku.com",
        "dashboard.render.com",
        "environments.bunnyshell.com",
        "fly.io",
        "railway.app",
        "railway.com",
        "vercel.com",
    }
)
# Hosts add the project's name before or after: "Production - shop", "shop / production".
_LIVE_SITE = re.compile(
    r"github-pages|(.+ / )?prod(uction)?([-_]\w+| [-\u2013\u2014] .+)?|.+ \(production\)",
    re.IGNORECASE,
)
_NAMES_A_PULL = re.compile(r"\bpr[ #_-]*\d", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Deployment:
    """The newest attempt to put one commit into one environment."""

    name: str
    sha: str
    state: EnvironmentState
    # The running app's address; empty if the host gave none.
    url: str
    reported_at: datetime
    # The forge's ids, which grow with time.
    external_id: int
    report_id: int
    # For an approval that may never come. Its state then says nothing.
    is_waiting: bool = False


def is_live_site(name: str) -> bool:
    return bool(_LIVE_SITE.fullmatch(name)) and not _NAMES_A_PULL.search(name)


def is_app_link(url: str, *, forge_url: str) -> bool:
    """False for a host's dashboard, and for the forge's own pages, such as a job's log."""
    if not is_web_link(url):
        return False
    is_forge = urlsplit(url).netloc.lower() == urlsplit(forge_url).netloc.lower()
    return not is_dashboard(url) and not is_forge


def is_dashboard(url: str) -> bool:
    return (urlsplit(url).hostname or "").rstrip(".").removeprefix("www.") in _DASHBOARD_HOSTS
