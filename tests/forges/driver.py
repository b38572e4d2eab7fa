"""What the drivers of every forge, real or fake, do alike."""

import itertools

from reviewhub.core.domain.forge_facts import GATE_CONTEXT, GateStatus, RepositoryRef, StatusState
from reviewhub.forges.adapters.base import Access

AGENT_TRAILER = "Co-authored-by: Claude <noreply@anthropic.com>"


class Driver:
    """Plays the people and agents who work in one fresh repository.

    `files` maps paths to text or bytes; None removes a file.
    """

    author = "sample-author"
    # The gate is one of the pipeline's jobs: any other can hold a merge, and no webhook names it.
    gate_is_a_job = False
    # The API takes the repository's id in every address, so a reused name misleads nobody.
    is_addressed_by_id = False
    # The list of pulls gives each one's base commit, as a single pull does.
    lists_base_commits = True

    def __init__(self):
        self._serial = itertools.count(1)

    @property
    def access(self):
        return Access(self.web_url, self.token)

    @property
    def ref(self):
        return RepositoryRef(self.repository_id, self.path)

    def open_pull(
        self,
        title="Adjust the cart",
        body="",
        files=None,
        branch=None,
        message="Adjust the cart",
        base="main",
        labels=(),
        draft=False,
    ):
        branch = branch or f"change-{next(self._serial)}"
        self.add_branch(branch, files or self._new_line("src/cart"), message=message, base=base)
        return self._open(branch, base, title, body, labels, draft)

    def open_agent_pull(
        self, title="Shorten sessions", body="", files=None, message="Shorten sessions", **details
    ):
        files = files or self._new_line("src/auth")
        message = f"{message}\n\n{AGENT_TRAILER}"
        return self.open_pull(title, body, files, message=message, **details)

    def open_pull_on(self, sha, base="main", title="The same commit again", body=""):
        branch = f"twin-{next(self._serial)}"
        self._point(branch, sha)
        return self._open(branch, base, title, body, (), False)

    def push(self, number, files=None, message="Follow up"):
        return self._push(number, files or self._new_line("src/cart"), message)

    def gate(self, sha):
        statuses = self._gate_statuses(sha)
        if not statuses:
            return None
        state, description, url = statuses[-1]
        return GateStatus(StatusState(state), description, url)

    def gate_history(self, sha):
        """Every state that was posted, oldest first."""
        return [state for state, _, _ in self._gate_statuses(sha)]

    def _gate_statuses(self, sha):
        return [rest for context, *rest in self._statuses(sha) if context == GATE_CONTEXT]

    def _new_line(self, folder):
        serial = next(self._serial)
        return {f"{folder}/limit_{serial}.py": f"LIMIT = {serial}\n"}
