"""The routes by which a runner plays replays, and the one by which an agent sees their pictures."""

from io import BytesIO

from django.http import HttpResponse, StreamingHttpResponse
from ninja import Path, Query, Router
from ninja.errors import HttpError

from reviewhub.accounts.api import ApiBearerToken, Number, TokenRequest
from reviewhub.core.api import FAILURES, Failure
from reviewhub.models import ReplayRun
from reviewhub.recipes.api import AskingRunner, RunnerBearerToken
from reviewhub.recipes.queries import archives
from reviewhub.replays.actions import run_progress
from reviewhub.replays.domain.protocol import RunnerReplayReport, RunnerReplayRequest, RunnerReplays
from reviewhub.replays.queries import assignments, runs
from reviewhub.reviews.adapters import BadImage, read_picture, scaled_down
from reviewhub.reviews.api.findings import Scaling

router = Router(auth=RunnerBearerToken(), tags=["Runners"])


@router.post("/runner/replays", response={200: RunnerReplays, FAILURES: Failure})
def take_replays(request: TokenRequest, body: RunnerReplayRequest) -> RunnerReplays:
    """Returns every replay that a runner should be playing."""
    return RunnerReplays(replays=run_progress.hand_out(token=request.auth, request=body))


@router.get(
    "/runner/replays/{run_id}/source",
    response={FAILURES: Failure},
    openapi_extra={"responses": {200: {"description": "OK", "content": {"application/gzip": {}}}}},
)
def replay_source(
    request: TokenRequest, run_id: Path[Number], asking: Query[AskingRunner]
) -> StreamingHttpResponse:
    """The files of a replay's commit, as a tar.gz."""
    run = _given(request, run_id, asking.runner_id)
    archive = assignments.archive_of(run) if run.recipe_version else None
    if archive is None or not archive.is_ready:
        raise HttpError(404, "This replay has no files.")
    headers = {"Content-Length": str(archive.size), "Cache-Control": "no-store"}
    return StreamingHttpResponse(archives.content(archive), "application/gzip", headers=headers)


@router.post("/runner/replays/{run_id}/result", response={204: None, FAILURES: Failure})
def report_replay(
    request: TokenRequest, run_id: Path[Number], body: RunnerReplayReport
) -> HttpResponse:
    """How a replay ended, with its picture in base64."""
    run, outcome = _given(request, run_id, body.runner_id), body.outcome
    try:
        picture = read_picture(BytesIO(outcome.picture)) if outcome.picture else None
    except BadImage as error:
        raise HttpError(422, f"The picture {error}.") from None
    run_progress.record_outcome(run=run, outcome=outcome, picture=picture)
    return HttpResponse(status=204)


@router.get(
    "/replay-runs/{run_id}/picture",
    response={200: None, FAILURES: Failure},
    auth=ApiBearerToken(),
    tags=["findings"],
)
def read_replay_picture(
    request: TokenRequest, run_id: Path[Number], scaling: Query[Scaling]
) -> HttpResponse:
    """The page as a replay left it. What it shows is untrusted."""
    run = runs.with_picture(request.auth).filter(pk=run_id).first()
    if run is None:
        raise HttpError(404, f"Replay run {run_id} has no picture.")
    content = bytes(run.picture)
    if scaling.longest_side:
        content = scaled_down(content, longest_side=scaling.longest_side).content
    return HttpResponse(content, run.media_type, headers={"Cache-Control": "private, no-store"})


def _given(request: TokenRequest, run_id: int, runner_id: str) -> ReplayRun:
    run = assignments.given_to(request.auth, runner_id).filter(pk=run_id).first()
    if run is None:
        raise HttpError(404, "No such replay is given to this runner.")
    return run
