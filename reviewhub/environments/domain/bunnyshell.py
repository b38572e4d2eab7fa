"""Bunnyshell's environment states, and how they map to ours."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from reviewhub.core.domain.text import URL_LIMIT
from reviewhub.environments.domain.environments import EnvironmentState, is_commit_id, is_current

API_URL = "https://api.environments.bunnyshell.com"
# Leaves room for a number and an environment's id within a name's 100 characters.
LONGEST_NAME = 60

_DEPLOYING = ("queued", "building", "built", "deploying", "updating")
_STATES = {
    **dict.fromkeys((*_DEPLOYING, "starting", "restarting"), EnvironmentState.BUILDING),
    **dict.fromkeys(("deployed", "running"), EnvironmentState.READY),
    **dict.fromkeys(("stopping", "stopped"), EnvironmentState.STOPPED),
    # A draft has never been deployed, so there is nothing to wait for or to start.
    **dict.fromkeys(("draft", "deleting", "deleted"), EnvironmentState.GONE),
}
_CLONE_ADDRESS = re.compile(
    r"(?:[a-z+]+://)?(?:[^/@]*@)?(?P<host>[^/:]+)(?::\d+(?=/))?[:/]/?(?P<path>.+?)(?:\.git)?/*"
)


@dataclass(frozen=True, slots=True)
class Component:
    name: str
    urls: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class RemoteEnvironment:
    id: str
    operation_status: str
    cluster_status: str
    components: tuple[Component, ...]
    # Of the components that are built from the pull's branch.
    deployed_shas: tuple[str, ...]

    @property
    def state(self) -> EnvironmentState:
        state = _STATES.get(self.operation_status, EnvironmentState.FAILED)
        is_down = state is EnvironmentState.READY and self.cluster_status == "ko"
        return EnvironmentState.FAILED if is_down else state

    @property
    def is_deploying(self) -> bool:
        return self.operation_status in _DEPLOYING

    def commit(self, head_shas: Iterable[str]) -> str:
        """It runs the head only if every component that names a commit does."""
        heads = tuple(head_shas)
        shas = sorted(filter(is_commit_id, map(str.lower, self.deployed_shas)))
        return min(shas, key=lambda sha: is_current(sha, heads), default="")


def named_addresses(components: Iterable[Component]) -> dict[str, str]:
    """A component's first address takes its name, and the next ones `api 2`, `api 3`."""
    named: dict[str, str] = {}
    for component in components:
        stem = " ".join(component.name[:LONGEST_NAME].split()) or "preview"
        name, count = stem, 1
        for url in component.urls:
            if url in named.values():
                continue
            while name in named:
                count += 1
                name = f"{stem} {count}"
            named[name] = url
    return named


def is_same_repository(clone_address: str, web_url: str) -> bool:
    """Ports are left out, since SSH and the web differ in theirs."""
    if len(clone_address) > URL_LIMIT:
        return False
    one, other = (_CLONE_ADDRESS.fullmatch(each.lower()) for each in (clone_address, web_url))
    return bool(one and other and one.groups() == other.groups())
