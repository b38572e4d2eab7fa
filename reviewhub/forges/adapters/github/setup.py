from functools import partial
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter

from reviewhub.core.adapters.errors import ForgeError, ForgeRefused, NotFound
from reviewhub.core.adapters.http import ForgeClient, github_api_url
from reviewhub.core.domain.forge_facts import GATE_CONTEXT, RepositoryFacts
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.setup import (
    Guide,
    attempt,
    attempt_comment,
    attempt_status,
    hooks_to,
)
from reviewhub.forges.domain import CheckResult, Permission, PermissionCheck

_READS = {
    Permission("Read pulls", "Pull requests: read", is_essential=True): "/pulls",
    Permission("Read branches and files", "Contents: read"): "/branches/{branch}",
    Permission("Read tickets", "Issues: read"): "/issues",
    Permission("Find previews", "Deployments: read"): "/deployments",
}
_RUNS = Permission("Read check runs", "Checks: read, or Actions: read", is_essential=True)
_POSTING = Permission("Post statuses", "Commit statuses: read and write", is_essential=True)
_COMMENTING = Permission("Comment on pulls", "Pull requests: read and write")
EVENTS = [
    *("pull_request", "issues", "issue_comment", "status", "check_run"),
    *("deployment", "deployment_status", "repository"),
]

GUIDE = Guide(
    title="GitHub",
    permissions=(*_READS, _RUNS, _POSTING, _COMMENTING),
    token_page="/settings/personal-access-tokens/new",
    token_advice="Choose the repository's owner and the repository, then these permissions. "
    "If Checks is not offered, choose Actions. A classic token with the repo scope covers all.",
    admin_permission="Administration and Webhooks, read and write, from an admin of the repository",
    protection_page="/settings/branches",
    protection_steps=(
        "Edit the protection rule for this branch, or add one.",
        f"Tick “Require status checks to pass before merging”, add {GATE_CONTEXT}, and save. "
        "GitHub lists it only once it has passed on some pull in the last week.",
    ),
    protection_effect="Existing protection stays. GitHub then also refuses direct pushes that "
    "lack the status, except from those who may bypass the rule: by default, admins.",
    webhook_page="/settings/hooks/new",
    webhook_steps=(
        "Paste the address and the secret, and choose application/json.",
        "Choose “Send me everything”, and add the webhook.",
    ),
)


class _Check(BaseModel):
    context: str
    app_id: int | None = None


class _Checks(BaseModel):
    contexts: list[str] = []
    checks: list[_Check] = []
    enforcement_level: str = ""


class _Protection(BaseModel):
    required_status_checks: _Checks | None = None


class _Branch(BaseModel):
    protection: _Protection = _Protection()


class _RuleCheck(BaseModel):
    context: str
    integration_id: int | None = None


class _RuleParameters(BaseModel):
    required_status_checks: list[_RuleCheck] = []


class _Rule(BaseModel):
    parameters: _RuleParameters = _RuleParameters()


_ANY_APP = -1
_BRANCH = TypeAdapter(_Branch)
_PROTECTION = TypeAdapter(_Protection)
_RULES = TypeAdapter(list[_Rule])


class GitHubSetup:
    def __init__(self, access: Access) -> None:
        self._client = ForgeClient(github_api_url(access.web_url), token=access.token)

    def close(self) -> None:
        self._client.close()

    def try_reading(self, repository: RepositoryFacts) -> list[PermissionCheck]:
        branch = quote(repository.default_branch)

        def read(permission: Permission, route: str) -> PermissionCheck:
            path = f"/repos/{repository.path}{route.format(branch=branch)}"
            return attempt(
                permission,
                partial(self._client.get, path, {"per_page": 1}),
                if_missing="The repository is empty, or has this turned off.",
            )

        runs = read(_RUNS, "/commits/{branch}/check-runs")
        if runs.is_fatal and (workflows := read(_RUNS, "/actions/runs")).answer is CheckResult.YES:
            runs = workflows
        return [*(read(permission, route) for permission, route in _READS.items()), runs]

    def try_posting(self, repository: RepositoryFacts) -> PermissionCheck:
        return attempt_status(self._client, repository, _POSTING)

    def try_commenting(self, repository: RepositoryFacts) -> PermissionCheck:
        # A comment on an issue takes another permission, at the same address.
        return attempt_comment(self._client, repository, _COMMENTING, without_pull=None)

    def is_gate_required(self, repository: RepositoryFacts) -> bool:
        if self._gate_rules(repository):
            return True
        return GATE_CONTEXT in self._required_checks(repository).contexts

    def require_gate(self, repository: RepositoryFacts) -> None:
        if self.is_gate_required(repository):
            return
        route = f"{_branch_route(repository)}/protection"
        protection = self._protection(repository)
        if protection is None:
            self._protect(route)
            return
        if protection.required_status_checks is None:
            raise ForgeError(
                "The branch is protected without status checks, and GitHub's API turns them on "
                "only by replacing the whole rule."
            )
        self._client.post(f"{route}/required_status_checks/contexts", {"contexts": [GATE_CONTEXT]})

    def is_gate_pinned(self, repository: RepositoryFacts, app_id: int) -> bool:
        if any(rule.integration_id == app_id for rule in self._gate_rules(repository)):
            return True
        pinned = _Check(context=GATE_CONTEXT, app_id=app_id)
        return pinned in self._required_checks(repository).checks

    def pin_gate(self, repository: RepositoryFacts, app_id: int) -> None:
        """Requires the status, from that App alone. Other checks keep their sources."""
        self.require_gate(repository)
        protection = self._protection(repository)
        required = protection.required_status_checks if protection else None
        if required is None or GATE_CONTEXT not in required.contexts:
            raise ForgeError("A ruleset requires the status. Choose its source there, by hand.")
        route = f"{_branch_route(repository)}/protection"
        # Left without a source, a check would be pinned to whichever app last posted it.
        sources = dict.fromkeys(required.contexts, _ANY_APP)
        sources |= {check.context: check.app_id or _ANY_APP for check in required.checks}
        sources[GATE_CONTEXT] = app_id
        checks = [{"context": name, "app_id": source} for name, source in sources.items()]
        self._client.send("PATCH", f"{route}/required_status_checks", {"checks": checks})

    def has_webhook(self, repository: RepositoryFacts, url: str) -> bool:
        return any(hook.active for hook in hooks_to(self._client, repository, url))

    def add_webhook(self, repository: RepositoryFacts, url: str, secret: str) -> None:
        route = f"/repos/{repository.path}/hooks"
        config = {"url": url, "secret": secret, "content_type": "json"}
        hook = {"active": True, "events": EVENTS, "config": config}
        if earlier := hooks_to(self._client, repository, url):
            self._client.send("PATCH", f"{route}/{earlier[0].id}", hook)
        else:
            self._client.post(route, {"name": "web", **hook})

    def _protect(self, route: str) -> None:
        rule = {
            "required_status_checks": {"strict": False, "contexts": [GATE_CONTEXT]},
            "enforce_admins": False,
            "required_pull_request_reviews": None,
            "restrictions": None,
            "allow_force_pushes": True,
        }
        self._client.send("PUT", route, rule)

    def _required_checks(self, repository: RepositoryFacts) -> _Checks:
        """The branch shows them to a token with Contents; its protection, with Administration."""
        protection: _Protection | None
        try:
            protection = self._client.get(_branch_route(repository)).read(_BRANCH).protection
        except ForgeRefused:
            protection = self._protection(repository)
        checks = protection.required_status_checks if protection else None
        return checks if checks and checks.enforcement_level != "off" else _Checks()

    def _protection(self, repository: RepositoryFacts) -> _Protection | None:
        try:
            return self._client.get(f"{_branch_route(repository)}/protection").read(_PROTECTION)
        except NotFound as error:
            # Someone who is not an admin gets a 404 too, and a PUT replaces everything.
            if error.said != "Branch not protected":
                raise ForgeRefused("The token may not read the branch's protection.") from None
            return None

    def _gate_rules(self, repository: RepositoryFacts) -> list[_RuleCheck]:
        route = f"/repos/{repository.path}/rules/branches/{quote(repository.default_branch)}"
        try:
            rules = [rule for page in self._client.pages(route) for rule in page.read(_RULES)]
        except (NotFound, ForgeRefused):
            # Older servers have no rulesets.
            return []
        checks = (check for rule in rules for check in rule.parameters.required_status_checks)
        return [check for check in checks if check.context == GATE_CONTEXT]


def _branch_route(repository: RepositoryFacts) -> str:
    return f"/repos/{repository.path}/branches/{quote(repository.default_branch)}"
