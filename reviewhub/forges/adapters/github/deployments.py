"""GitHub's deployments of one commit."""

from pydantic import AwareDatetime, BaseModel, TypeAdapter

from reviewhub.core.adapters.http import ForgeClient
from reviewhub.core.domain.text import Text
from reviewhub.environments.domain.deployments import Deployment, is_app_link, is_live_site
from reviewhub.environments.domain.environments import EnvironmentState
from reviewhub.forges.adapters.gitea.replies import Id, Sha

MAX_ENVIRONMENTS = 20
MAX_ATTEMPTS = 5

_STATES = {
    "success": EnvironmentState.READY,
    "failure": EnvironmentState.FAILED,
    "error": EnvironmentState.FAILED,
}


class _Deployment(BaseModel):
    id: Id
    sha: Sha
    environment: Text
    production_environment: bool | None = None
    transient_environment: bool | None = None
    payload: object = None

    @property
    def web_url(self) -> str:
        """Where Heroku puts the app's address."""
        url = self.payload.get("web_url") if isinstance(self.payload, dict) else None
        return url if isinstance(url, str) else ""


class _Status(BaseModel):
    id: Id
    state: Text
    environment_url: Text = ""
    created_at: AwareDatetime


_DEPLOYMENTS = TypeAdapter(list[_Deployment])
_STATUSES = TypeAdapter(list[_Status])


class GitHubDeployments:
    def __init__(self, client: ForgeClient, *, repository_route: str, web_url: str) -> None:
        self._client = client
        self._route = f"{repository_route}/deployments"
        self._web_url = web_url

    def of_commit(self, sha: str) -> list[Deployment]:
        pages = self._client.pages(self._route, {"sha": sha, "per_page": 100})
        listed = [each for page in pages for each in page.read(_DEPLOYMENTS)]
        attempts: dict[str, list[_Deployment]] = {}
        for each in sorted(listed, key=lambda each: each.id):
            if not each.production_environment and not is_live_site(each.environment):
                attempts.setdefault(each.environment, []).append(each)
        found = map(self._standing, list(attempts.values())[:MAX_ENVIRONMENTS])
        return [each for each in found if each]

    def _standing(self, attempts: list[_Deployment]) -> Deployment | None:
        """While the newest deployment is waiting, the previous one is still running."""
        newest = self._read(attempts[-1])
        if newest is None or not newest.is_waiting:
            return newest
        earlier = filter(None, map(self._read, reversed(attempts[-MAX_ATTEMPTS:-1])))
        return next((each for each in earlier if each.state is EnvironmentState.READY), newest)

    def _read(self, deployment: _Deployment) -> Deployment | None:
        reply = self._client.get(f"{self._route}/{deployment.id}/statuses", {"per_page": 100})
        statuses = reply.read(_STATUSES)
        statuses.sort(key=lambda each: each.id, reverse=True)
        active = [each for each in statuses if each.state != "inactive"]
        if not active:
            return None
        latest = active[0]
        state = _STATES.get(latest.state, EnvironmentState.BUILDING)
        if latest is not statuses[0] and self._was_torn_down(deployment):
            latest, state = statuses[0], EnvironmentState.GONE
        links = [*(each.environment_url.strip() for each in active), deployment.web_url]
        return Deployment(
            name=deployment.environment,
            sha=deployment.sha,
            state=state,
            url=next((url for url in links if is_app_link(url, forge_url=self._web_url)), ""),
            reported_at=latest.created_at,
            external_id=deployment.id,
            report_id=latest.id,
            is_waiting=latest.state == "waiting",
        )

    def _was_torn_down(self, deployment: _Deployment) -> bool:
        """A deployment also turns inactive when another pull deploys under the same name."""
        if not deployment.transient_environment:
            return False
        reply = self._client.get(self._route, {"environment": deployment.environment})
        return all(each.id <= deployment.id for each in reply.read(_DEPLOYMENTS))
