"""The pipelines that decide whether a commit can merge, and our job in each.

A status sent without the id, commit and ref of a real pipeline starts a pipeline of its own.
That one takes the real one's place on the merge request, failures and all.
"""

from contextlib import suppress
from urllib.parse import quote

from reviewhub.core.adapters.errors import ForgeError, ForgeRefused, ForgeUnavailable, NotFound
from reviewhub.core.adapters.http import ForgeClient, Params
from reviewhub.core.domain.forge_facts import (
    GATE_CONTEXT,
    CommitReport,
    ForgeKind,
    GateStatus,
    StatusState,
)
from reviewhub.forges.adapters.base import CannotPostYet
from reviewhub.forges.adapters.gitlab import replies
from reviewhub.forges.adapters.gitlab.jobs import JOBS, PipelineJob, PipelineJobs
from reviewhub.forges.adapters.gitlab.replies import FULL_PAGES, Pipeline

NO_PIPELINE = (
    "GitLab has no pipeline for this commit yet, and the status is posted only into one. "
    "A project without CI needs a pipeline of one job to be gated."
)
HOLLOW_PIPELINE = (
    "The pipeline failed or was skipped before it had any job, and the status would hide that. "
    "Fix its configuration, or run a new one."
)
FORK_PIPELINE = (
    "The pipeline runs in a fork where the token cannot post, so GitLab does not hold this merge. "
    "Run a pipeline in the parent project, from the merge request's Pipelines tab."
)
_LONGEST_FIELD = 255


class GitLabPipelines:
    def __init__(self, client: ForgeClient, *, project_id: int, has_token: bool) -> None:
        self._client = client
        self._project_id = project_id
        self._route = f"/projects/{project_id}"
        self._has_token = has_token

    def of_commit(self, sha: str) -> list[Pipeline]:
        """The head pipeline of each open merge request there; with none open, the newest."""
        route = f"{self._route}/repository/commits/{quote(sha, safe='')}/merge_requests"
        pages = self._client.pages(route, FULL_PAGES)
        listed = [each for page in pages for each in page.read(replies.MERGE_REQUESTS)]
        at_head = [each for each in listed if each.sha == sha]
        still_open = [each for each in at_head if each.is_open]
        heads = (self._head_pipeline(each.iid, sha) for each in still_open or at_head)
        found = list({each.id: each for each in heads if each}.values())
        if any(each.source == "external" for each in found):
            # Another tool's status may have put a pipeline of its own in the real one's place.
            real = [each for each in self._all_of(sha) if each.source != "external"]
            return list({each.id: each for each in (*found, *real[-1:])}.values())
        return found if found or still_open else self._all_of(sha)[-1:]

    def _all_of(self, sha: str) -> list[Pipeline]:
        listed = self._client.get(f"{self._route}/pipelines", {"sha": sha}).read(replies.PIPELINES)
        return sorted(listed, key=lambda each: each.id)

    def report(self, sha: str) -> CommitReport:
        found = [self._jobs(pipeline) for pipeline in self.of_commit(sha)]
        runs = sorted((run for each in found for run in each.runs()), key=lambda run: run.name)
        usable, obstacle = self._usable(found)
        gates = [each.gate for each in usable]
        first = gates[0] if gates else None
        is_agreed = first and all(ForgeKind.GITLAB.shows(gate, first) for gate in gates)
        return CommitReport(tuple(runs), first if is_agreed else None, obstacle, bool(usable))

    def post(self, sha: str, status: GateStatus) -> None:
        usable, obstacle = self._usable([self._jobs(each) for each in self.of_commit(sha)])
        if not usable:
            raise CannotPostYet(obstacle)
        for each in usable:
            if not ForgeKind.GITLAB.shows(each.gate, status):
                self._post(each.pipeline, status)

    def _head_pipeline(self, number: int, sha: str) -> Pipeline | None:
        """After a push GitLab goes on naming the last commit's, until there is a new one."""
        reply = self._client.get(f"{self._route}/merge_requests/{number}")
        pipeline = reply.read(replies.MERGE_REQUEST).head_pipeline
        if pipeline is None or pipeline.sha == sha:
            return pipeline
        if pipeline.ref in (f"refs/merge-requests/{number}/{end}" for end in ("merge", "train")):
            # It runs on a test merge, which has the head as a parent.
            with suppress(NotFound):
                reply = self._client.get(
                    f"{self._home(pipeline)}/repository/commits/{pipeline.sha}"
                )
                if sha in (reply.read(replies.COMMIT).parent_ids or ()):
                    return pipeline
        return None

    def _jobs(self, pipeline: Pipeline) -> PipelineJobs:
        home = self._home(pipeline)
        try:
            # Only this list has outside statuses, ours among them. Older versions ignore the id.
            statuses = self._list(
                f"{home}/repository/commits/{pipeline.sha}/statuses",
                {**FULL_PAGES, "pipeline_id": pipeline.id, "ref": pipeline.ref},
            )
            jobs = [job for job in statuses if job.pipeline_id in (None, pipeline.id)]
            for kind in ("jobs", "bridges"):
                jobs += self._list(f"{home}/pipelines/{pipeline.id}/{kind}", FULL_PAGES)
        except (ForgeRefused, NotFound):
            if self._has_token and home == self._route:
                raise
            # The jobs are hidden from us, so none of them is ours and the pipeline's state is
            # reliable.
            whole = PipelineJob(
                id=pipeline.id, name="pipeline", status=pipeline.status, web_url=pipeline.web_url
            )
            jobs = [whole]
        return PipelineJobs.of(pipeline, jobs)

    def _list(self, route: str, query: Params) -> list[PipelineJob]:
        return [job for page in self._client.pages(route, query) for job in page.read(JOBS)]

    def _usable(self, found: list[PipelineJobs]) -> tuple[list[PipelineJobs], str]:
        """Those that may take our job, and why any may not."""
        obstacles = [(each, self._obstacle(each)) for each in found]
        obstacle = next((why for _, why in obstacles if why), "") if found else NO_PIPELINE
        return [each for each, why in obstacles if not why], obstacle

    def _obstacle(self, jobs: PipelineJobs) -> str:
        if jobs.is_hollow:
            return HOLLOW_PIPELINE
        if (home := self._home(jobs.pipeline)) == self._route:
            return ""
        with suppress(ForgeRefused, NotFound):
            if self._client.get(home).read(replies.PROJECT).facts().can_post:
                return ""
        return FORK_PIPELINE

    def _post(self, pipeline: Pipeline, status: GateStatus) -> None:
        has_failed = status.state in (StatusState.FAILURE, StatusState.ERROR)
        document = {
            "name": GATE_CONTEXT,
            "state": "failed" if has_failed else status.state.value,
            "pipeline_id": pipeline.id,
            "ref": pipeline.ref,
            "description": status.description[:_LONGEST_FIELD],
            "target_url": status.url,
        }
        try:
            self._client.post(f"{self._home(pipeline)}/statuses/{pipeline.sha}", document)
        except ForgeError as error:
            if "(HTTP 409)" in str(error):
                raise ForgeUnavailable("GitLab was busy with another status there.") from None
            is_pending = status.state is StatusState.PENDING
            if not (is_pending and "Cannot transition status via" in str(error)):
                raise

    def _home(self, pipeline: Pipeline) -> str:
        return f"/projects/{pipeline.project_id or self._project_id}"
