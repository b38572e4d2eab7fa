"""What a runner and the server say to each other.

A runner sends a heartbeat every second, and at once when a job changes. The reply lists every job
that it should have; it removes all others. So a lost message or a killed runner heals by itself.
"""

from enum import StrEnum
from typing import Annotated

from pydantic import BaseModel, Field

from reviewhub.recipes.domain.recipe import Recipe

LOG_CHARACTERS = 64_000
MAX_CACHED = 50
RUNNER_ID = r"^[a-z0-9]{8,32}$"


class RunnerJobState(StrEnum):
    BUILDING = "building"
    READY = "ready"
    FAILED = "failed"


class RunnerJob(BaseModel):
    """One commit to build and serve. Its files are at GET /runner/jobs/ID/source, as a tar.gz.

    The archive has no top folder. Every start of a commit is a new job.
    """

    id: int
    sha: str
    # The first label of its host name. The runner adds its own domain.
    label: str
    # Builds share cached layers only if this is the same.
    cache_scope: str
    # Set if that pull's next build can use this one's images.
    pull_id: int | None = None
    recipe: Recipe
    secrets: dict[str, str] = Field(default={}, repr=False)
    # Signs the tickets that admit a browser to this job alone.
    admission_key: str = Field(repr=False)
    # The probe's address, or empty if the pages get none.
    probe_url: str = ""
    # The merge base, whose pages are marked as such.
    is_before: bool = False


class RunnerJobReport(BaseModel):
    id: int
    state: RunnerJobState
    # The end of the log, with secrets masked. Left out while it is unchanged.
    log: str | None = Field(default=None, max_length=LOG_CHARACTERS)
    # Since the last admitted request; 0 while a request or WebSocket is open.
    idle_seconds: float = Field(default=0, ge=0, allow_inf_nan=False)


class RunnerHeartbeat(BaseModel):
    """POST /runner/heartbeat"""

    # Keeps apart the runners that share a token, so it is secret. It outlasts a restart.
    runner_id: str = Field(pattern=RUNNER_ID)
    name: str = Field(max_length=100)
    # Such as http://*.localhost:8100 or https://*.previews.example.net
    address: str = Field(max_length=255)
    capacity: int = Field(ge=0, le=200)
    engine: str = Field(max_length=100)
    # The limits that this engine cannot enforce, a sentence each.
    unenforced: list[str] = Field(default=[], max_length=20)
    jobs: list[RunnerJobReport] = Field(default=[], max_length=400)
    # The pulls whose images it keeps after their jobs.
    cached_pulls: list[Annotated[int, Field(ge=1, lt=2**31)]] = Field(
        default=[], max_length=MAX_CACHED
    )


class RunnerAssignments(BaseModel):
    jobs: list[RunnerJob]
    # Those of its cached pulls that may be built again.
    open_pulls: list[int] = []
    # Whether to ask POST /runner/replays. If not, it should have none.
    has_replays: bool = False
