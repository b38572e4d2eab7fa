"""Reads and checks the REVIEWHUB_* variables. An empty one counts as unset.

No message repeats a URL, since it may hold a password.
"""

import math
import os
from typing import Any
from urllib.parse import SplitResult, urlsplit

from reviewhub.config.errors import CannotStart


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def seconds(name: str, default: float) -> float:
    if not (given := text(name)):
        return default
    try:
        number = float(given)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise CannotStart(f"{name} must be a number of seconds, 0 or more, not {given!r}.")
    return number


def base_url() -> str:
    example = "https://reviews.example.com"
    url = _url("REVIEWHUB_BASE_URL", {"http", "https"}, example)
    if url is None:
        return ""
    if not url.hostname or url.username or url.path.strip("/") or url.query or url.fragment:
        raise CannotStart(f"REVIEWHUB_BASE_URL must be a host with no path, like {example}")
    # Browsers leave the default port out of the Origin header, which has to match this.
    default_port = ":443" if url.scheme == "https" else ":80"
    return f"{url.scheme}://{url.netloc.lower().removesuffix(default_port)}"


def redis_url() -> str:
    name, example = "REVIEWHUB_REDIS_URL", "redis://host:6379/0"
    url = _url(name, {"redis", "rediss"}, example)
    if url and not (url.hostname and (url.path.strip("/") or "0").isdecimal()):
        raise CannotStart(f"{name} must look like {example}")
    return text(name)


def postgres() -> dict[str, Any] | None:
    name, example = "REVIEWHUB_DATABASE_URL", "postgresql://user:password@host/database"
    if _url(name, {"postgres", "postgresql"}, example) is None:
        return None
    database: dict[str, Any] = _parser().db_url_config(text(name))
    if not database.get("NAME"):
        raise CannotStart(f"{name} must name a database, like {example}")
    # A ReviewHub option, not to be passed to the driver.
    prepares = database.get("OPTIONS", {}).pop("prepared_statements", "on")
    if prepares not in ("on", "off"):
        raise CannotStart(f"In {name}, prepared_statements must be on or off.")
    # A transaction pooler that drops prepared statements drops server-side cursors too.
    return {**database, "DISABLE_SERVER_SIDE_CURSORS": prepares == "off"}


def email() -> dict[str, Any]:
    name = "REVIEWHUB_EMAIL_URL"
    schemes = {"smtp", "smtps", "smtp+tls", "smtp+ssl", "consolemail"}
    if _url(name, schemes, "smtp+tls://user:password@host:587") is None:
        return {}
    return dict(_parser().email_url_config(text(name)))


def _parser() -> Any:
    # Imported late: it loads Django, which the API client commands do not need.
    from environ import Env

    return Env


def _url(name: str, schemes: set[str], example: str) -> SplitResult | None:
    if not (given := text(name)):
        return None
    try:
        url = urlsplit(given)
        if url.scheme in schemes and url.port != 0 and " " not in url.netloc:
            return url
    except ValueError:
        pass
    raise CannotStart(f"{name} must look like {example}")
