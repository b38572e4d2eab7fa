"""A pipeline's jobs: the suite among them, and our status."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, TypeAdapter

from reviewhub.core.domain.forge_facts import GATE_CONTEXT, GateStatus, Run, RunState, StatusState
from reviewhub.core.domain.text import Text
from reviewhub.forges.adapters.gitea.replies import Id
from reviewhub.forges.adapters.gitlab.replies import Pipeline, User

# Any other state is one of many ways to be waiting or running.
_SETTLED = {
    "success": RunState.PASSED,
    "failed": RunState.FAILED,
    "canceled": RunState.FAILED,
    "skipped": RunState.SKIPPED,
    "manual": RunState.SKIPPED,
}
_GATE_STATES = {
    "success": StatusState.SUCCESS,
    "failed": StatusState.FAILURE,
    "pending": StatusState.PENDING,
    "running": StatusState.PENDING,
}


class _Downstream(BaseModel):
    status: Text


class PipelineJob(BaseModel):
    """As the lists of jobs, of trigger jobs and of a commit's statuses give it."""

    id: Id
    name: Text
    status: Text
    allow_failure: bool | None = None
    pipeline_id: int | None = None
    web_url: Text = ""
    target_url: Text = ""
    description: Text = ""
    author: User | None = None
    downstream_pipeline: _Downstream | None = None

    def run(self, *, is_blocked: bool) -> Run:
        status = self.status
        # By default a trigger job succeeds as soon as its child pipeline has started.
        if status == "success" and self.downstream_pipeline:
            status = self.downstream_pipeline.status
        state = _SETTLED.get(status, RunState.RUNNING)
        is_excused = state is RunState.FAILED and self.allow_failure
        if is_excused or (is_blocked and status == "created"):
            state = RunState.SKIPPED
        url = self.web_url or self.target_url
        return Run(
            name=self.name,
            state=state,
            url=url if url.startswith(("http://", "https://")) else "",
            description=self.description,
            reporter=self.author.username if self.author else "",
        )


JOBS = TypeAdapter(list[PipelineJob])


@dataclass(frozen=True, slots=True)
class PipelineJobs:
    pipeline: Pipeline
    others: tuple[PipelineJob, ...]
    ours: PipelineJob | None

    @classmethod
    def of(cls, pipeline: Pipeline, jobs: Sequence[PipelineJob]) -> "PipelineJobs":
        """A retry takes the place of the job with its name."""
        newest = {job.name: job for job in sorted(jobs, key=lambda job: job.id)}
        ours = newest.pop(GATE_CONTEXT, None)
        return cls(pipeline, tuple(newest.values()), ours)

    @property
    def gate(self) -> GateStatus | None:
        """A job cancelled with its pipeline reads as none, so that it is replaced."""
        if self.ours is None or self.ours.status not in _GATE_STATES:
            return None
        ours = self.ours
        return GateStatus(_GATE_STATES[ours.status], ours.description, ours.target_url)

    @property
    def is_hollow(self) -> bool:
        """Whether the pipeline broke with no jobs, so that adding ours would decide its result."""
        if self.pipeline.yaml_errors:
            return True
        has_ended_badly = self.pipeline.status in ("failed", "canceled", "skipped")
        return has_ended_badly and not self.others and self.ours is None

    def runs(self) -> list[Run]:
        """Never from the state of a pipeline with jobs, which our pending one keeps running."""
        if self.is_hollow:
            state = _SETTLED.get(self.pipeline.status, RunState.FAILED)
            return [Run("pipeline", state, self.pipeline.web_url, self.pipeline.yaml_errors)]
        is_blocked = any(job.status == "manual" and not job.allow_failure for job in self.others)
        return [job.run(is_blocked=is_blocked) for job in self.others]
