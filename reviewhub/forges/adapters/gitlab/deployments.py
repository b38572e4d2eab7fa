"""GitLab's review apps of one commit."""

from collections.abc import Iterator, Sequence
from itertools import islice

from pydantic import BaseModel, TypeAdapter

from reviewhub.core.adapters.errors import NotFound
from reviewhub.core.adapters.http import ForgeClient
from reviewhub.core.domain.text import Text
from reviewhub.environments.domain.deployments import Deployment, is_app_link, is_live_site
from reviewhub.environments.domain.environments import EnvironmentState
from reviewhub.forges.adapters.gitea.replies import Id, Sha
from reviewhub.forges.adapters.gitlab.replies import FULL_PAGES, Moment, Pipeline

MAX_ENVIRONMENTS = 20
MAX_PAGES = 5

# Left out are those that may never run: created, blocked, skipped and canceled.
_STATES = {
    "running": EnvironmentState.BUILDING,
    "failed": EnvironmentState.FAILED,
    "success": EnvironmentState.READY,
}
_PROGRESS = [*_STATES.values(), EnvironmentState.GONE]


class _Environment(BaseModel):
    id: Id
    name: Text
    external_url: Text = ""
    state: Text = ""
    tier: Text = ""


class _Deployment(BaseModel):
    id: Id
    sha: Sha
    status: Text = ""
    environment: _Environment
    created_at: Moment
    updated_at: Moment | None = None


_DEPLOYMENTS = TypeAdapter(list[_Deployment])
_ENVIRONMENT = TypeAdapter(_Environment)


class GitLabDeployments:
    def __init__(self, client: ForgeClient, *, project_id: int, web_url: str) -> None:
        self._client = client
        self._route = f"/projects/{project_id}"
        self._web_url = web_url

    def of_commit(self, sha: str, pipelines: Sequence[Pipeline]) -> list[Deployment]:
        """A merged-results pipeline deploys its test merge, which counts as the commit."""
        shas = {sha, *(pipeline.sha for pipeline in pipelines)}
        newest = {
            each.environment.name: each
            for each in sorted(self._recent(pipelines), key=lambda each: each.id)
            if each.sha in shas and each.status in _STATES
            if not is_live_site(each.environment.name)
        }
        found = (self._read(each, sha) for each in islice(newest.values(), MAX_ENVIRONMENTS))
        return [each for each in found if each]

    def _recent(self, pipelines: Sequence[Pipeline]) -> Iterator[_Deployment]:
        """The list has no filter by commit, so it is read back to where the pipelines began."""
        began = min((each.created_at for each in pipelines if each.created_at), default=None)
        query: dict[str, str | int] = {**FULL_PAGES, "order_by": "id", "sort": "desc"}
        for page in islice(self._client.pages(f"{self._route}/deployments", query), MAX_PAGES):
            listed = page.read(_DEPLOYMENTS)
            yield from listed
            if began is None or any(each.created_at < began for each in listed):
                return

    def _read(self, deployment: _Deployment, sha: str) -> Deployment | None:
        state, environment = _STATES[deployment.status], deployment.environment
        try:
            reply = self._client.get(f"{self._route}/environments/{environment.id}")
            environment = reply.read(_ENVIRONMENT)
        except NotFound:
            state = EnvironmentState.GONE
        # GitLab guesses tiers from names, so a branch called "product-page" can make one.
        if environment.tier == "production" and not environment.name.startswith("review/"):
            return None
        if state is EnvironmentState.READY and environment.state in ("stopping", "stopped"):
            state = EnvironmentState.GONE
        url = environment.external_url.strip()
        reported_at = deployment.updated_at or deployment.created_at
        return Deployment(
            name=environment.name,
            sha=sha,
            state=state,
            url=url if is_app_link(url, forge_url=self._web_url) else "",
            reported_at=reported_at,
            external_id=deployment.id,
            # A deployment changes in place, so its reports have no ids of their own.
            report_id=int(reported_at.timestamp() * 1000) * len(_PROGRESS) + _PROGRESS.index(state),
        )
