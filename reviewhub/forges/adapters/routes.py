"""Paths that Gitea's API and GitHub's have in common."""

import re

from reviewhub.core.adapters.errors import ForgeError

_REPOSITORY_PATH = re.compile(r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.-]+", re.ASCII)


def repository_route(path: str) -> str:
    if not _REPOSITORY_PATH.fullmatch(path):
        raise ForgeError(f"{path!r} is not a repository's path. Write it as OWNER/NAME.")
    return f"/repos/{path}"
