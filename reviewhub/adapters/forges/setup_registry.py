"""Which forges can be set up from here."""

from collections.abc import Callable

from reviewhub.adapters.forges import gitea_setup, github_setup, gitlab_setup
from reviewhub.adapters.forges.base import Access
from reviewhub.adapters.forges.setup import ForgeSetup
from reviewhub.core.adapters.errors import ForgeError
from reviewhub.core.domain.forge_facts import ForgeKind

GUIDES = {
    ForgeKind.GITEA: gitea_setup.GUIDE,
    ForgeKind.GITHUB: github_setup.GUIDE,
    ForgeKind.GITLAB: gitlab_setup.GUIDE,
}
_SETUPS: dict[ForgeKind, Callable[[Access], ForgeSetup]] = {
    ForgeKind.GITEA: gitea_setup.GiteaSetup,
    ForgeKind.GITHUB: github_setup.GitHubSetup,
    ForgeKind.GITLAB: gitlab_setup.GitLabSetup,
}


def open_setup(kind: ForgeKind, access: Access) -> ForgeSetup:
    """The caller closes it."""
    if kind not in _SETUPS:
        raise ForgeError(f"This version cannot set up a {kind} repository.")
    return _SETUPS[kind](access)
