"""Value types for the previews that hosts announce in statuses and comments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from urllib.parse import urlsplit

from reviewhub.environments.domain.environments import (
    EnvironmentSource,
    EnvironmentState,
    is_current,
)

MAX_PREVIEWS = 30


class Host(StrEnum):
    VERCEL = "vercel"
    NETLIFY = "netlify"
    CLOUDFLARE = "cloudflare"
    RAILWAY = "railway"
    COOLIFY = "coolify"
    RENDER = "render"
    BUNNYSHELL = "bunnyshell"
    # For hosts that have no parser: a labelled link in a comment, or the admin's template.
    LINK = "link"
    TEMPLATE = "template"


NAMED_HOSTS = tuple(host for host in Host if host not in (Host.LINK, Host.TEMPLATE))


@dataclass(frozen=True, slots=True)
class Preview:
    host: Host
    # Empty where a status does not say which app it is about.
    name: str
    state: EnvironmentState
    url: str = ""
    sha: str = ""
    # The host built nothing for this commit, so the address serves what it served before.
    is_skipped: bool = False
    source: EnvironmentSource = EnvironmentSource.STATUS
    # Changes whenever the comment that announced it is edited.
    edition: str = ""


@dataclass(frozen=True, slots=True)
class CommentAuthor:
    """An account, and the host whose comments it writes or the label of its link."""

    login: str
    host: Host
    link_label: str = ""


def paired(comments: Sequence[Preview], statuses: Sequence[Preview]) -> list[Preview]:
    """One preview per app. `statuses` are the head's, so they tell which commit a comment means."""
    left, found = list(statuses), []
    for comment in comments:
        is_alone = sum(each.host is comment.host for each in comments) == 1
        status = next((each for each in left if _are_one(comment, each, is_alone)), None)
        if status:
            left.remove(status)
        found.append(_joined(comment, status) if status else comment)
    # Vercel's status has no address, and its deployment may stand in for the comment.
    found += [each for each in left if each.name and each.host is not Host.VERCEL]
    return found[:MAX_PREVIEWS]


def same_address(one: str, other: str) -> bool:
    return bool(one) and one.rstrip("/").lower() == other.rstrip("/").lower()


def is_vercel_deployment(project: str, *, name: str, url: str) -> bool:
    """Its deployments have an address for each commit; its comment has one for the branch."""
    if re.fullmatch(rf"Preview [-\u2013\u2014] {re.escape(project)}", name):
        return True
    return name == "Preview" and (urlsplit(url).hostname or "").endswith(".vercel.app")


def _are_one(comment: Preview, status: Preview, is_alone: bool) -> bool:
    if comment.host is not status.host:
        return False
    if not status.name:
        return is_alone
    return comment.name.lower() == status.name.lower() or same_address(comment.url, status.url)


def _joined(comment: Preview, status: Preview) -> Preview:
    is_ready = status.state is EnvironmentState.READY
    is_of_another_commit = comment.sha and not is_current(comment.sha, [status.sha])
    if is_ready and not status.url and is_of_another_commit:
        return comment
    return replace(
        comment,
        state=status.state,
        url=status.url or comment.url,
        sha=status.sha,
        is_skipped=status.is_skipped or (comment.is_skipped and not status.url),
    )
