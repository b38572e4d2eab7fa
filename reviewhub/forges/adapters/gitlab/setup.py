from contextlib import suppress

from pydantic import BaseModel, TypeAdapter

from reviewhub.core.adapters.errors import ForgeError, NotFound
from reviewhub.core.domain.forge_facts import GATE_CONTEXT, RepositoryFacts
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.gitlab.forge import gitlab_client
from reviewhub.forges.adapters.gitlab.replies import FULL_PAGES, PROJECT
from reviewhub.forges.adapters.gitlab.webhooks import signing_token
from reviewhub.forges.adapters.setup import NO_COMMIT, Guide, attempt, some_pull
from reviewhub.forges.domain import CheckResult, Permission, PermissionCheck

_READING = "read_api and the Reporter role"
_PULLS = Permission("Read merge requests", _READING, is_essential=True)
_PIPELINES = Permission("Read pipelines", f"{_READING}, with CI/CD turned on")
_TICKETS = Permission("Read tickets", _READING)
_REVIEW_APPS = Permission("Read review apps", _READING)
_POSTING = Permission("Post statuses", "api and the Developer role", is_essential=True)
_COMMENTING = Permission("Comment on merge requests", "api")
_EVENTS = ("merge_requests", "note", "issues", "pipeline", "job", "deployment")

GUIDE = Guide(
    title="GitLab",
    permissions=(_PULLS, _PIPELINES, _TICKETS, _REVIEW_APPS, _POSTING, _COMMENTING),
    token_page="/-/user_settings/personal_access_tokens?name=ReviewHub&scopes=api",
    token_advice="A personal, project or group access token with the api scope. "
    "Its account needs the Developer role, or Maintainer if source branches are protected.",
    admin_permission="the api scope, from a Maintainer or Owner of the project",
    protection_page="/-/settings/merge_requests",
    protection_steps=(
        "Under “Merge checks”, tick “Pipelines must succeed”.",
        "Leave “Skipped pipelines are considered successful” unticked, and save.",
    ),
    protection_effect="This turns on “Pipelines must succeed” for the whole project, with no "
    "exception for skipped ones. A merge request without a pipeline then cannot merge.",
    webhook_page="/-/hooks",
    webhook_steps=(
        "Choose “Add new webhook”. Paste the address, and the secret as “Secret token”.",
        "Tick comments, and issue, merge request, job, pipeline and deployment events.",
    ),
    unrequired_warning="GitLab ignores the status unless “Pipelines must succeed” is on "
    "and skipped pipelines do not count as successful.",
)


class _Hook(BaseModel):
    id: int
    url: str
    alert_status: str | None = None


_HOOKS = TypeAdapter(list[_Hook])


class GitLabSetup:
    def __init__(self, access: Access) -> None:
        self._client = gitlab_client(access)

    def close(self) -> None:
        self._client.close()

    def try_reading(self, repository: RepositoryFacts) -> list[PermissionCheck]:
        def listing(permission: Permission, what: str) -> PermissionCheck:
            route = f"{_route(repository)}/{what}"
            return attempt(permission, lambda: self._client.get(route, {"per_page": 1}))

        return [
            listing(_PULLS, "merge_requests"),
            listing(_PIPELINES, "pipelines"),
            listing(_TICKETS, "issues"),
            listing(_REVIEW_APPS, "deployments"),
        ]

    def try_posting(self, repository: RepositoryFacts) -> PermissionCheck:
        """GitLab checks the token before it looks for the commit, and there is no such commit."""
        route = f"{_route(repository)}/statuses/{NO_COMMIT}"
        document = {"state": "pending", "name": GATE_CONTEXT}
        permission_check = attempt(_POSTING, lambda: self._post_in_vain(route, document))
        if permission_check.answer is CheckResult.NO and not repository.can_post:
            return PermissionCheck(
                _POSTING,
                CheckResult.NO,
                f"{permission_check.advice} The project must not be archived.",
            )
        return permission_check

    def try_commenting(self, repository: RepositoryFacts) -> PermissionCheck:
        route = f"{_route(repository)}/merge_requests"

        def comment() -> None:
            # The scope is checked first, so with no merge request any number will do.
            self._post_in_vain(f"{route}/{some_pull(self._client, route) or 1}/notes", {})

        return attempt(_COMMENTING, comment)

    def is_gate_required(self, repository: RepositoryFacts) -> bool:
        project = self._client.get(_route(repository)).read(PROJECT)
        # A skipped pipeline takes no status, so "[ci skip]" would bypass the gate.
        must_succeed = bool(project.only_allow_merge_if_pipeline_succeeds)
        return must_succeed and not project.allow_merge_on_skipped_pipeline

    def require_gate(self, repository: RepositoryFacts) -> None:
        checks = {
            "only_allow_merge_if_pipeline_succeeds": True,
            "allow_merge_on_skipped_pipeline": False,
        }
        self._client.send("PUT", _route(repository), checks)

    def has_webhook(self, repository: RepositoryFacts, url: str) -> bool:
        return any(hook.alert_status != "disabled" for hook in self._hooks_to(repository, url))

    def add_webhook(self, repository: RepositoryFacts, url: str, secret: str) -> None:
        route, earlier = f"{_route(repository)}/hooks", self._hooks_to(repository, url)
        events = {"push_events": False} | {f"{name}_events": True for name in _EVENTS}
        # A version that cannot sign ignores the signing token, and sends the other.
        tokens = {"token": secret, "signing_token": signing_token(secret)}
        self._client.post(route, {"url": url, **tokens, **events})
        for each in earlier:
            self._client.send("DELETE", f"{route}/{each.id}", {})

    def _hooks_to(self, repository: RepositoryFacts, url: str) -> list[_Hook]:
        pages = self._client.pages(f"{_route(repository)}/hooks", FULL_PAGES)
        return [hook for page in pages for hook in page.read(_HOOKS) if hook.url == url]

    def _post_in_vain(self, route: str, document: dict[str, str]) -> None:
        try:
            with suppress(NotFound):
                self._client.post(route, document)
        except ForgeError as error:
            if "(HTTP 400)" not in str(error):
                raise


def _route(repository: RepositoryFacts) -> str:
    return f"/projects/{repository.external_id}"
