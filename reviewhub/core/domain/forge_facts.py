"""Forge-independent value types for repositories, pulls, comments and statuses."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

GATE_CONTEXT = "reviewhub/human-check"
# Below this share of the quota, routine background reads are skipped.
ROTATION_SHARE = 0.2
KEPT_FOR_POSTING = 20


class ForgeKind(StrEnum):
    GITEA = "gitea"
    GITHUB = "github"
    GITLAB = "gitlab"
    SAMPLE = "sample"

    @property
    def has_deployments(self) -> bool:
        return self in (ForgeKind.GITHUB, ForgeKind.GITLAB)

    @property
    def lists_comments_to_edit(self) -> bool:
        return self is ForgeKind.GITLAB

    def as_shown(self, status: "GateStatus") -> "GateStatus":
        """GitLab has no state for an error."""
        if self is ForgeKind.GITLAB and status.state is StatusState.ERROR:
            return replace(status, state=StatusState.FAILURE)
        return status

    def shows(self, shown: "GateStatus | None", expected: "GateStatus") -> bool:
        """Whether posting would change nothing. GitLab will not reword a pending status."""
        if self is ForgeKind.GITLAB and shown and expected.state is StatusState.PENDING:
            return shown.state is StatusState.PENDING
        return shown == self.as_shown(expected)


class PullState(StrEnum):
    OPEN = "open"
    MERGED = "merged"
    CLOSED = "closed"


class StatusState(StrEnum):
    SUCCESS = "success"
    PENDING = "pending"
    FAILURE = "failure"
    ERROR = "error"


class RunState(StrEnum):
    PASSED = "passed"
    RUNNING = "running"
    FAILED = "failed"
    # Skipped, neutral or a warning: says nothing either way.
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True)
class RepositoryRef:
    external_id: int
    path: str


@dataclass(frozen=True, slots=True)
class RepositoryFacts:
    external_id: int
    path: str
    default_branch: str
    is_private: bool
    # Whether these credentials may post a status, as far as a read can tell.
    can_post: bool
    has_issues: bool = True


@dataclass(frozen=True, slots=True)
class PullFacts:
    number: int
    title: str
    body: str
    state: PullState
    author_login: str
    head_sha: str
    branch: str
    base_branch: str
    # Changes whenever the diff may have changed under the same head: the merge base if known.
    base_sha: str
    opened_at: datetime
    updated_at: datetime
    # When it was merged, or closed unmerged.
    ended_at: datetime | None = None
    # The forge's test merge while open; afterwards, the commit that landed.
    merge_sha: str = ""
    is_draft: bool = False
    is_fork: bool = False
    labels: tuple[str, ...] = ()
    # How many files the forge says it has, where the forge says.
    file_count: int | None = None


@dataclass(frozen=True, slots=True)
class BranchCommit:
    sha: str
    message: str
    committed_at: datetime | None


@dataclass(frozen=True, slots=True)
class TicketRef:
    """An issue on the pull's own forge."""

    repository_path: str
    number: int


@dataclass(frozen=True, slots=True)
class TicketFacts:
    title: str
    body: str


@dataclass(frozen=True, slots=True)
class Comment:
    """In a pull's conversation; not a review's remark on a line."""

    id: int
    # Empty for a deleted account.
    author_login: str
    # A bot or an app wrote it, as far as the forge says.
    is_bot: bool
    body: str
    updated_at: datetime


@dataclass(frozen=True, slots=True)
class Run:
    """The latest result of one status, check run or job on a commit."""

    name: str
    state: RunState
    url: str = ""
    description: str = ""
    # The account or app that reported it, where the forge says.
    reporter: str = ""
    # A check run's own report, kept only where a preview host puts its address there.
    summary: str = ""


@dataclass(frozen=True, slots=True)
class GateStatus:
    state: StatusState
    description: str
    url: str


@dataclass(frozen=True, slots=True)
class CommitReport:
    # Everything but our own status.
    runs: tuple[Run, ...]
    gate: GateStatus | None
    # Why the commit cannot take our status, where the forge has nowhere safe to put it.
    obstacle: str = ""
    # Despite an obstacle, another pull at the same commit may have somewhere.
    takes_status: bool = True


@dataclass(frozen=True, slots=True)
class Hint:
    """What a webhook tells us to read again. Nothing else in its payload is trusted.

    With a number it is about that pull; with only a sha, that commit; with neither, the repository.
    """

    repository_id: int
    number: int | None = None
    # For a pull, the head that the event announced.
    sha: str = ""
    ticket_number: int | None = None
    # Set when the event reports our own status, so that an echo of it costs no request.
    gate_state: StatusState | None = None
    # The news may be of an environment: a commit's deployment, or an edited comment on a pull.
    is_deployed: bool = False


class Suite(StrEnum):
    GREEN = "green"
    RED = "red"
    PENDING = "pending"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class Quota:
    limit: int
    remaining: int
    resets_at: datetime

    def is_low(self, now: datetime) -> bool:
        return now < self.resets_at and self.remaining < self.limit * ROTATION_SHARE

    def is_half_spent(self, now: datetime) -> bool:
        return now < self.resets_at and self.remaining < self.limit / 2

    def wait_seconds(self, now: datetime, *, keep_reserve: bool) -> float:
        """Zero if a request may be sent now."""
        reserve = min(KEPT_FOR_POSTING, self.limit // 10) if keep_reserve else 0
        if self.remaining > reserve:
            return 0
        return max((self.resets_at - now).total_seconds(), 0)
