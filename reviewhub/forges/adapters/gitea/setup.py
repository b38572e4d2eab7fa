from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter

from reviewhub.core.adapters.errors import ForgeError, ForgeRefused
from reviewhub.core.adapters.http import ForgeClient
from reviewhub.core.domain.forge_facts import GATE_CONTEXT, RepositoryFacts
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.setup import (
    Guide,
    attempt,
    attempt_comment,
    attempt_status,
    hooks_to,
)
from reviewhub.forges.domain import Permission, PermissionCheck

_PULLS = Permission("Read pulls", "read:repository", is_essential=True)
_TICKETS = Permission("Read tickets", "read:issue")
_POSTING = Permission("Post statuses", "write:repository", is_essential=True)
_COMMENTING = Permission("Comment on pulls", "write:issue")
_EVENTS = ["pull_request", "issues", "issue_comment", "status", "repository", "push"]

GUIDE = Guide(
    title="Gitea",
    permissions=(_PULLS, _TICKETS, _POSTING, _COMMENTING),
    token_page="/user/settings/applications",
    token_advice="Set repository and issue to “Read and Write”. "
    "The token's account needs write access to the repository.",
    admin_permission="write:repository, from an owner or admin of the repository",
    protection_page="/settings/branches",
    protection_steps=(
        "Edit the rule for this branch. If there is none, add one, and choose “Enable Push” "
        "so that pushes still work.",
        f"Tick “Enable Status Check”, add {GATE_CONTEXT} on a line of its own, and save.",
    ),
    protection_effect="Existing protection stays, and whoever can push today still can.",
    webhook_page="/settings/hooks",
    webhook_steps=(
        "Choose “Add Webhook”, then Gitea or Forgejo.",
        "Paste the address and the secret, keep POST and application/json, choose “All Events”.",
    ),
)


class _Branch(BaseModel):
    protected: bool
    enable_status_check: bool
    status_check_contexts: list[str] | None = None
    # Told only to the repository's admins.
    effective_branch_protection_name: str = ""

    @property
    def requires_gate(self) -> bool:
        return self.enable_status_check and GATE_CONTEXT in (self.status_check_contexts or ())


_BRANCH = TypeAdapter(_Branch)


class GiteaSetup:
    def __init__(self, access: Access) -> None:
        self._client = ForgeClient(f"{access.web_url.rstrip('/')}/api/v1", token=access.token)

    def close(self) -> None:
        self._client.close()

    def try_reading(self, repository: RepositoryFacts) -> list[PermissionCheck]:
        route, one = f"/repos/{repository.path}", {"limit": 1}
        return [
            attempt(
                _PULLS,
                lambda: self._client.get(f"{route}/pulls", one),
                if_missing="The repository is empty, or its pulls are turned off.",
            ),
            attempt(
                _TICKETS,
                lambda: self._client.get(f"{route}/issues", one),
                if_missing="The repository's issues seem to be turned off.",
            ),
        ]

    def try_posting(self, repository: RepositoryFacts) -> PermissionCheck:
        return attempt_status(self._client, repository, _POSTING)

    def try_commenting(self, repository: RepositoryFacts) -> PermissionCheck:
        # One scope covers pulls and issues, and is checked first.
        return attempt_comment(self._client, repository, _COMMENTING, without_pull=1)

    def is_gate_required(self, repository: RepositoryFacts) -> bool:
        return self._branch(repository).requires_gate

    def require_gate(self, repository: RepositoryFacts) -> None:
        branch, rules = self._branch(repository), f"/repos/{repository.path}/branch_protections"
        if branch.requires_gate:
            return
        names = [*_names_to_keep(branch), GATE_CONTEXT]
        checks = {"enable_status_check": True, "status_check_contexts": names}
        if not branch.protected:
            # A new rule forbids every push unless it says otherwise.
            pushes = {"enable_push": True, "enable_force_push": True}
            self._client.post(rules, {"rule_name": repository.default_branch, **pushes, **checks})
        elif rule := branch.effective_branch_protection_name:
            # The rule may be a pattern; a new one for the branch alone could hide it.
            self._client.send("PATCH", f"{rules}/{quote(rule, safe='')}", checks)
        else:
            raise ForgeRefused("The token's account is not an admin of the repository.")

    def has_webhook(self, repository: RepositoryFacts, url: str) -> bool:
        return any(hook.active for hook in hooks_to(self._client, repository, url))

    def add_webhook(self, repository: RepositoryFacts, url: str, secret: str) -> None:
        route, earlier = f"/repos/{repository.path}/hooks", hooks_to(self._client, repository, url)
        config = {"url": url, "secret": secret, "content_type": "json"}
        hook = {"type": "gitea", "active": True, "events": _EVENTS, "config": config}
        # Made anew, since editing a webhook does not change its secret in every version.
        self._client.post(route, hook)
        for each in earlier:
            self._client.send("DELETE", f"{route}/{each.id}", {})

    def _branch(self, repository: RepositoryFacts) -> _Branch:
        route = f"/repos/{repository.path}/branches/{quote(repository.default_branch)}"
        return self._client.get(route).read(_BRANCH)


def _names_to_keep(branch: _Branch) -> list[str]:
    if branch.enable_status_check:
        # With no names, every status has to pass.
        return branch.status_check_contexts or ["*"]
    if branch.status_check_contexts:
        raise ForgeError(
            "The branch's rule lists other statuses but has the check turned off. "
            "Whether those should count too is yours to decide."
        )
    return []
