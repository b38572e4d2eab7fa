"""What GitLab remembers beyond what every forge does."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum

from reviewhub.core.domain.forge_facts import PullState
from tests.forges.state import Comment, Event, Repository, next_id, now

UNFINISHED = ("created", "pending", "running")


class Role(IntEnum):
    GUEST = 10
    REPORTER = 20
    DEVELOPER = 30
    MAINTAINER = 40
    OWNER = 50


@dataclass(kw_only=True)
class Job:
    name: str
    user: str
    status: str = "created"
    stage: str = "test"
    allow_failure: bool = False
    description: str | None = None
    url: str | None = None
    retried: bool = False
    # Set on a trigger job.
    downstream: "Pipeline | None" = None
    id: int = field(default_factory=next_id)
    created_at: datetime = field(default_factory=now)

    @property
    def is_build(self):
        return self.stage != "external" and not self.downstream


@dataclass(kw_only=True)
class Pipeline:
    sha: str
    ref: str
    user: str
    source: str = "push"
    # For a merge request's own pipeline: its number, and its head at the time.
    number: int | None = None
    source_sha: str = ""
    jobs: list[Job] = field(default_factory=list)
    id: int = field(default_factory=next_id)
    created_at: datetime = field(default_factory=now)
    updated_at: datetime = field(default_factory=now)

    @property
    def latest_jobs(self):
        return [job for job in self.jobs if not job.retried]

    def job(self, name):
        return next((job for job in self.latest_jobs if job.name == name), None)

    @property
    def status(self):
        """A failure shows only once every job has ended."""
        excused = ("failed", "canceled", "manual")
        states = {
            "success" if job.allow_failure and job.status in excused else job.status
            for job in self.latest_jobs
        }
        if len(states) <= 1:
            return states.pop() if states else "created"
        if states & {"pending", "running"}:
            return "pending" if states <= {"created", "pending", "skipped"} else "running"
        for state in ("manual", "created", "failed", "canceled"):
            if state in states:
                return "running" if state == "created" else state
        return "success"


@dataclass(kw_only=True)
class Environment:
    name: str
    url: str | None = None
    state: str = "available"
    tier: str = "development"
    id: int = field(default_factory=next_id)
    created_at: datetime = field(default_factory=now)
    updated_at: datetime = field(default_factory=now)


@dataclass(kw_only=True)
class Deployment:
    sha: str
    ref: str
    environment: Environment
    user: str
    status: str = "created"
    id: int = field(default_factory=next_id)
    created_at: datetime = field(default_factory=now)
    updated_at: datetime = field(default_factory=now)


@dataclass(kw_only=True)
class Hook:
    url: str = ""
    token: str = ""
    signing_token: str = ""
    events: set[str] = field(default_factory=lambda: {"push_events"})
    id: int = field(default_factory=next_id)
    created_at: datetime = field(default_factory=now)


@dataclass
class Project(Repository):
    site: str = ""
    visibility: str = "private"
    # Of the tokens' owner, inherited from the group. None: not a member.
    role: Role | None = Role.MAINTAINER
    has_ci: bool = True
    merges_when_skipped: bool = False
    # Oldest first.
    pipelines: dict[int, Pipeline] = field(default_factory=dict)
    # Per merge request. It stays behind after a push until another pipeline starts.
    head_pipelines: dict[int, Pipeline] = field(default_factory=dict)
    # Per merge request, a copy from each time that its diff was made.
    versions: dict[int, list] = field(default_factory=dict)
    system_notes: list[Comment] = field(default_factory=list)
    environments: dict[str, Environment] = field(default_factory=dict)
    deployments: dict[int, Deployment] = field(default_factory=dict)
    hooks: dict[int, Hook] = field(default_factory=dict)
    collapsed_paths: set[str] = field(default_factory=set)
    too_large_paths: set[str] = field(default_factory=set)
    file_limit: int = 1000

    @property
    def web_url(self):
        return f"{self.site}/{self.path}"

    @property
    def namespace(self):
        return self.path.rpartition("/")[0]

    def resolve(self, ref):
        """Raises KeyError."""
        matches = (each for sha, each in self.commits.items() if sha.startswith(ref))
        if commit := self.branches.get(ref) or (len(ref) >= 7 and next(matches, None)):
            return commit
        raise KeyError(ref)

    def pipelines_on(self, sha=None):
        """Newest first, without child pipelines."""
        return [
            each
            for each in reversed(self.pipelines.values())
            if sha in (None, each.sha) and each.source != "parent_pipeline"
        ]

    def add_pipeline(self, **fields):
        pipeline = Pipeline(**fields)
        self.pipelines[pipeline.id] = pipeline
        if pipeline.source != "parent_pipeline":
            self.make_head(pipeline)
        return pipeline

    def make_head(self, pipeline):
        for pull in self.pulls.values():
            is_its_own = pipeline.number == pull.number or pipeline.ref == pull.branch
            if is_its_own and pull.state is PullState.OPEN and _is_current(pipeline, pull):
                self.head_pipelines[pull.number] = pipeline

    def put_job(self, pipeline, job, status):
        """A new job retires those of its name. Only a change of the pipeline's status is news."""
        before = pipeline.status
        if job not in pipeline.jobs:
            if older := pipeline.job(job.name):
                older.retried = True
            pipeline.jobs.append(job)
        job.status, pipeline.updated_at = status, now()
        if pipeline.status != before:
            self.announce(Event("pipeline", about=pipeline))

    def holds(self, pull):
        """`gate_required` is the setting "Pipelines must succeed"."""
        head = self.head_pipelines.get(pull.number)
        passing = ("success", "skipped") if self.merges_when_skipped else ("success",)
        has_passed = head and _is_current(head, pull) and head.status in passing
        return self.gate_required and not has_passed


def _is_current(pipeline, pull):
    return pull.head.sha in (pipeline.sha, pipeline.source_sha)
