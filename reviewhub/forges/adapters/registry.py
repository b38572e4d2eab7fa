"""The adapter and URLs for each kind of forge."""

from collections.abc import Callable
from dataclasses import dataclass

from reviewhub.core.adapters.errors import ForgeError
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.forges.adapters.base import Access, Forge, Webhooks
from reviewhub.forges.adapters.gitea import setup
from reviewhub.forges.adapters.gitea.forge import GiteaForge, GiteaWebhooks
from reviewhub.forges.adapters.github import setup as setup_adapters
from reviewhub.forges.adapters.github.forge import GitHubForge
from reviewhub.forges.adapters.github.webhooks import GitHubWebhooks
from reviewhub.forges.adapters.gitlab import setup as forges_setup
from reviewhub.forges.adapters.gitlab.forge import GitLabForge
from reviewhub.forges.adapters.gitlab.webhooks import GitLabWebhooks
from reviewhub.forges.adapters.setup import ForgeSetup

GUIDES = {
    ForgeKind.GITEA: setup.GUIDE,
    ForgeKind.GITHUB: setup_adapters.GUIDE,
    ForgeKind.GITLAB: forges_setup.GUIDE,
}
_SETUPS: dict[ForgeKind, Callable[[Access], ForgeSetup]] = {
    ForgeKind.GITEA: setup.GiteaSetup,
    ForgeKind.GITHUB: setup_adapters.GitHubSetup,
    ForgeKind.GITLAB: forges_setup.GitLabSetup,
}


@dataclass(frozen=True, slots=True)
class _Adapter:
    open: Callable[[Access], Forge]
    webhooks: Webhooks


@dataclass(frozen=True, slots=True)
class _Layout:
    pulls: str
    tickets: str
    refs: str
    commits: str = "commit"


_ADAPTERS = {
    ForgeKind.GITEA: _Adapter(GiteaForge, GiteaWebhooks()),
    ForgeKind.GITHUB: _Adapter(GitHubForge, GitHubWebhooks()),
    ForgeKind.GITLAB: _Adapter(GitLabForge, GitLabWebhooks()),
}
_LAYOUTS = {
    ForgeKind.GITEA: _Layout("pulls", "issues", "refs/pull"),
    ForgeKind.GITHUB: _Layout("pull", "issues", "refs/pull"),
    ForgeKind.GITLAB: _Layout("-/merge_requests", "-/issues", "refs/merge-requests", "-/commit"),
    ForgeKind.SAMPLE: _Layout("pulls", "issues", "refs/pull"),
}


def register(kind: ForgeKind, open: Callable[[Access], Forge]) -> None:
    """Adds an adapter that lives outside this package. It takes Gitea's webhooks."""
    _ADAPTERS[kind] = _Adapter(open, GiteaWebhooks())


def open_forge(kind: ForgeKind, access: Access) -> Forge:
    """The caller closes it."""
    return _adapter(kind).open(access)


def webhooks_for(kind: ForgeKind) -> Webhooks:
    return _adapter(kind).webhooks


def pull_url(kind: ForgeKind, repository_url: str, number: int) -> str:
    return f"{repository_url.rstrip('/')}/{_LAYOUTS[kind].pulls}/{number}"


def ticket_url(kind: ForgeKind, repository_url: str, number: int) -> str:
    return f"{repository_url.rstrip('/')}/{_LAYOUTS[kind].tickets}/{number}"


def commit_url(kind: ForgeKind, repository_url: str, sha: str) -> str:
    return f"{repository_url.rstrip('/')}/{_LAYOUTS[kind].commits}/{sha}"


def checkout_ref(kind: ForgeKind, number: int) -> str:
    return f"{_LAYOUTS[kind].refs}/{number}/head"


def open_setup(kind: ForgeKind, access: Access) -> ForgeSetup:
    """The caller closes it."""
    if kind not in _SETUPS:
        raise ForgeError(f"This version cannot set up a {kind} repository.")
    return _SETUPS[kind](access)


def _adapter(kind: ForgeKind) -> _Adapter:
    if kind not in _ADAPTERS:
        raise ForgeError(f"The {kind} forge runs only in `reviewhub demo`.")
    return _ADAPTERS[kind]
