"""What a runner and the server say about replays. A reply lists all that it should have."""

from pydantic import Base64Bytes, BaseModel, Field

from reviewhub.recipes.domain.protocol import RUNNER_ID, RunnerJob
from reviewhub.recipes.domain.recipe import Reach
from reviewhub.replays.domain.replay import Replay, ReplayResult

# The browser's part alone. Its environment has the recipe's own limit.
PLAY_SECONDS = 300
# In base64, this stays within the server's limit on a body.
LARGEST_PICTURE = 1_400_000
LONGEST_DETAIL = 2000


class RunnerReplay(BaseModel):
    """It is played in a fresh `environment`, or else against `preview_url`."""

    id: int
    replay: Replay
    # Only those that its steps type.
    secrets: dict[str, str] = Field(default={}, repr=False)
    # Its files are at GET /runner/replays/ID/source.
    environment: RunnerJob | None = None
    preview_url: str = ""
    preview_reach: Reach = Reach.NOTHING


class RunnerReplayRequest(BaseModel):
    """POST /runner/replays"""

    runner_id: str = Field(pattern=RUNNER_ID)
    capacity: int = Field(ge=0, le=200)


class RunnerReplays(BaseModel):
    replays: list[RunnerReplay]


class RunOutcome(BaseModel):
    """As the player prints it."""

    result: ReplayResult
    # Zero if no browser got to play it.
    step: int = Field(default=0, ge=0, le=10_000)
    detail: str = Field(default="", max_length=LONGEST_DETAIL)
    picture: Base64Bytes = Field(default=b"", repr=False)

    @classmethod
    def not_played(cls, cause: str) -> "RunOutcome":
        return cls(result=ReplayResult.COULD_NOT_REPLAY, detail=cause[-LONGEST_DETAIL:])


class RunnerReplayReport(BaseModel):
    """POST /runner/replays/ID/result"""

    runner_id: str = Field(pattern=RUNNER_ID)
    outcome: RunOutcome
