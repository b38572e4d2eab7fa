"""Which forges can be set up from here."""

from collections.abc import Callable

from reviewhub.core.adapters.errors import ForgeError
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.gitea import setup
from reviewhub.forges.adapters.github import setup as setup_adapters
from reviewhub.forges.adapters.gitlab import setup as forges_setup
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


def open_setup(kind: ForgeKind, access: Access) -> ForgeSetup:
    """The caller closes it."""
    if kind not in _SETUPS:
        raise ForgeError(f"This version cannot set up a {kind} repository.")
    return _SETUPS[kind](access)
