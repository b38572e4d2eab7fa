"""The routes that a runner calls. Only a `runner` token reaches them."""

from django.http import HttpRequest, StreamingHttpResponse
from ninja import Path, Query, Router, Schema
from ninja.errors import HttpError
from pydantic import Field

from reviewhub.accounts.api import BearerToken, Number, TokenRequest
from reviewhub.core.api import FAILURES, Failure
from reviewhub.core.queries import access
from reviewhub.models import ApiToken
from reviewhub.recipes.actions import runners
from reviewhub.recipes.domain.protocol import RUNNER_ID, RunnerAssignments, RunnerHeartbeat
from reviewhub.recipes.queries import archives, jobs
from reviewhub.replays.queries import assignments as replays


class RunnerBearerToken(BearerToken):
    def authenticate(self, request: HttpRequest, token: str) -> ApiToken | None:
        found = super().authenticate(request, token)
        if found and not access.may_run_jobs(found):
            raise HttpError(403, "This needs a token of scope `runner`.")
        return found


class AskingRunner(Schema):
    runner_id: str = Field(pattern=RUNNER_ID)


router = Router(auth=RunnerBearerToken(), tags=["Runners"])


@router.post("/runner/heartbeat", response={200: RunnerAssignments, FAILURES: Failure})
def heartbeat(request: TokenRequest, body: RunnerHeartbeat) -> RunnerAssignments:
    """Reports on a runner's jobs, and returns every job that it should have."""
    given = runners.record_heartbeat(token=request.auth, heartbeat=body)
    has_replays = replays.within_reach(request.auth).exists()
    return RunnerAssignments(
        jobs=jobs.assignments(given),
        open_pulls=jobs.open_among(body.cached_pulls, request.auth),
        has_replays=has_replays,
    )


@router.get(
    "/runner/jobs/{job_id}/source",
    response={FAILURES: Failure},
    openapi_extra={"responses": {200: {"description": "OK", "content": {"application/gzip": {}}}}},
)
def source(
    request: TokenRequest, job_id: Path[Number], asking: Query[AskingRunner]
) -> StreamingHttpResponse:
    """The files of a job's commit, as a tar.gz."""
    job = jobs.given_to(request.auth, asking.runner_id).filter(pk=job_id).first()
    if job is None or job.archive is None:
        raise HttpError(404, "No such job is given to this runner.")
    headers = {"Content-Length": str(job.archive.size), "Cache-Control": "no-store"}
    return StreamingHttpResponse(archives.content(job.archive), "application/gzip", headers=headers)
