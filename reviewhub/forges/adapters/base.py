"""The interface that every forge adapter implements."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO, Any, Protocol

from reviewhub.core.adapters.errors import ForgeError
from reviewhub.core.adapters.http import NO_CACHE, ReplyCache
from reviewhub.core.domain.diffs import Diff
from reviewhub.core.domain.forge_facts import (
    BranchCommit,
    Comment,
    CommitReport,
    GateStatus,
    Hint,
    PullFacts,
    Quota,
    RepositoryFacts,
    RepositoryRef,
    TicketFacts,
    TicketRef,
)
from reviewhub.environments.domain.deployments import Deployment
from reviewhub.evidence.domain.contracts import FileContent

_REPOSITORY_PATH = re.compile(r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.-]+", re.ASCII)


@dataclass(frozen=True, slots=True)
class Access:
    """Where a forge is and how to sign in. Every request is built from `web_url`."""

    web_url: str
    token: str = field(default="", repr=False)
    cache: ReplyCache = NO_CACHE
    # Called with the remaining quota, for each reply that reports it.
    note_quota: Callable[[Quota], None] | None = None
    # GitLab takes such a token only as a Bearer token.
    is_oauth: bool = False


class CannotPostYet(ForgeError):
    """The commit has nowhere safe to take our status, and nothing was written."""


class Forge(Protocol):
    """Every method raises only subclasses of ForgeError."""

    def close(self) -> None: ...

    def find_repository(self, path: str) -> RepositoryFacts: ...

    def repository(self, external_id: int) -> RepositoryFacts:
        """By id, so that a rename is followed even when the old name has been reused."""

    def open_pulls(self, repository: RepositoryRef) -> list[PullFacts]: ...

    def ended_pulls(self, repository: RepositoryRef, *, since: datetime) -> list[PullFacts]:
        """Merged or closed pulls that were updated at or after `since`."""

    def pull(self, repository: RepositoryRef, number: int) -> PullFacts: ...

    def diff(self, repository: RepositoryRef, pull: PullFacts) -> Diff:
        """The diff of exactly `pull.head_sha` against its base, or HeadMoved."""

    def closing_references(self, repository: RepositoryRef, pull: PullFacts) -> list[TicketRef]:
        """The issues that the pull says it closes; never mere mentions."""

    def ticket(self, repository: RepositoryRef, number: int) -> TicketFacts: ...

    def issues(self, repository: RepositoryRef, *, since: datetime) -> dict[int, TicketFacts]:
        """By number: those updated at or after `since`, open or closed, and no pulls."""

    def create_issue(self, repository: RepositoryRef, title: str, body: str) -> int:
        """Its number."""

    def branch_head(self, repository: RepositoryRef, branch: str) -> str: ...

    def commits_from(self, repository: RepositoryRef, sha: str) -> Iterator[BranchCommit]:
        """That commit and its ancestors, newest first. Pages are fetched as they are needed."""

    def file(self, repository: RepositoryRef, sha: str, path: str) -> FileContent | None:
        """None if the commit has no file there."""

    def download_archive(
        self, repository: RepositoryRef, sha: str, into: IO[bytes], *, most_bytes: int
    ) -> None:
        """Writes the commit's files as a tar.gz, or raises TooLarge."""

    def merge_base(self, repository: RepositoryRef, pull: PullFacts) -> str:
        """Where the head left its base branch. `pull` comes from `pull`, not from a list."""

    def commit_report(self, repository: RepositoryRef, sha: str) -> CommitReport: ...

    def gate_status(self, repository: RepositoryRef, sha: str) -> GateStatus | None:
        """Our status as the forge shows it now."""

    def post_gate_status(self, repository: RepositoryRef, sha: str, status: GateStatus) -> None:
        """May raise CannotPostYet."""

    def deployments(self, repository: RepositoryRef, sha: str) -> list[Deployment]:
        """The commit's previews, one per environment; never the live site."""

    def comments(self, repository: RepositoryRef, number: int) -> list[Comment]:
        """All of the pull's, oldest first."""

    def create_comment(self, repository: RepositoryRef, number: int, body: str) -> Comment: ...

    def edit_comment(self, repository: RepositoryRef, comment_id: int, body: str) -> None:
        """NotFound if it was deleted. On GitLab, one that this adapter has listed or made."""

    def own_login(self, repository: RepositoryRef, sha: str) -> str:
        """Whom we write as. `sha` bears our status, for a token that may not ask outright."""


@dataclass(frozen=True, slots=True)
class Received:
    """A webhook with a valid signature."""

    # The same for a redelivery; a hash of the body where the forge sends no id.
    guid: str
    event: str
    # A JSON object, also when it came as a form.
    payload: str


class Webhooks(Protocol):
    def receive(self, headers: Mapping[str, str], body: bytes, secret: str) -> Received:
        """Raises BadSignature, or then MalformedDelivery. `headers` ignores case."""

    def hints(self, event: str, payload: Mapping[str, Any]) -> list[Hint]:
        """Never raises: an unknown event or an odd shape gives no hints."""


def repository_route(path: str) -> str:
    if not _REPOSITORY_PATH.fullmatch(path):
        raise ForgeError(f"{path!r} is not a repository's path. Write it as OWNER/NAME.")
    return f"/repos/{path}"
