"""The parts of Gitea's replies that we read."""

from collections.abc import Container, Sequence
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter

from reviewhub.core.domain.diffs import CommitInfo, is_base_merge
from reviewhub.core.domain.forge_facts import (
    GateStatus,
    PullFacts,
    PullState,
    RepositoryFacts,
    Run,
    RunState,
    StatusState,
)
from reviewhub.core.domain.text import Text

Id = Annotated[int, Field(gt=0, lt=2**63)]
Sha = Annotated[Text, Field(pattern=r"^[0-9a-f]{0,64}$")]

_DRAFT_PREFIXES = ("WIP:", "[WIP]")
_RUN_STATES = {
    "success": RunState.PASSED,
    "pending": RunState.RUNNING,
    "failure": RunState.FAILED,
    "error": RunState.FAILED,
}


class User(BaseModel):
    login: Text = ""


class Permissions(BaseModel):
    push: bool = False
    pull: bool = True


class Owner(BaseModel):
    # Gitea's: a limited or private owner hides even the repositories not marked private.
    visibility: Text = "public"


class Repository(BaseModel):
    id: Id
    full_name: Text
    default_branch: Text
    html_url: Text = ""
    private: bool
    owner: Owner = Owner()
    archived: bool = False
    permissions: Permissions | None = None
    has_issues: bool = True
    # Gitea's: its own issues are then off, though `has_issues` is true.
    external_tracker: object = None

    def facts(self) -> RepositoryFacts:
        return RepositoryFacts(
            external_id=self.id,
            path=self.full_name,
            default_branch=self.default_branch,
            is_private=self.private or self.owner.visibility != "public",
            can_post=not self.archived and not self._is_read_only(),
            has_issues=self.has_issues and self.external_tracker is None,
        )

    def _is_read_only(self) -> bool:
        """A GitHub App has no role: it is shown none, or one that may not even read."""
        return bool(self.permissions and self.permissions.pull and not self.permissions.push)


class Label(BaseModel):
    name: Text


class Branch(BaseModel):
    label: Text = ""
    ref: Text
    sha: Sha
    repo_id: int


class Pull(BaseModel):
    number: Id
    title: Text
    body: Text = ""
    state: Text
    user: User | None = None
    head: Branch
    base: Branch
    merge_base: Sha = ""
    merged: bool = False
    merge_commit_sha: Sha = ""
    draft: bool | None = None
    labels: list[Label] | None = None
    changed_files: int | None = None
    created_at: AwareDatetime
    updated_at: AwareDatetime
    merged_at: AwareDatetime | None = None
    closed_at: AwareDatetime | None = None

    def facts(self) -> PullFacts:
        state = PullState.OPEN if self.state == "open" else PullState.CLOSED
        state = PullState.MERGED if self.merged else state
        ended_at = self.merged_at or self.closed_at or self.updated_at
        # Older versions have no draft field, only the title's prefix.
        titled_as_draft = self.title.upper().startswith(_DRAFT_PREFIXES)
        return PullFacts(
            number=self.number,
            title=self.title,
            body=self.body,
            state=state,
            author_login=self.user.login if self.user else "",
            head_sha=self.head.sha,
            # Once the branch is deleted, only the label still names it.
            branch=self.head.label if self.head.ref.startswith("refs/pull/") else self.head.ref,
            base_branch=self.base.ref,
            base_sha=self.merge_base,
            opened_at=self.created_at,
            updated_at=self.updated_at,
            ended_at=None if state is PullState.OPEN else ended_at,
            merge_sha=self.merge_commit_sha,
            is_draft=titled_as_draft if self.draft is None else self.draft,
            is_fork=self.head.repo_id != self.base.repo_id,
            labels=tuple(label.name for label in self.labels or ()),
            file_count=self.changed_files,
        )


class GitObject(BaseModel):
    sha: Sha


class Reference(BaseModel):
    ref: Text
    object: GitObject


class GitAuthor(BaseModel):
    name: Text = ""
    email: Text = ""


class GitCommit(BaseModel):
    message: Text
    author: GitAuthor | None = None


class Commit(BaseModel):
    sha: Sha
    commit: GitCommit
    author: User | None = None
    parents: list[GitObject] | None = None

    def info(self, own_commits: Container[str]) -> CommitInfo:
        git_author = self.commit.author or GitAuthor()
        return CommitInfo(
            message=self.commit.message,
            author_name=git_author.name,
            author_email=git_author.email,
            author_login=self.author.login if self.author else "",
            sha=self.sha,
            is_base_merge=is_base_merge([each.sha for each in self.parents or ()], own_commits),
        )


def commit_infos(commits: Sequence[Commit]) -> tuple[CommitInfo, ...]:
    """Of all of one pull's commits."""
    shas = {commit.sha for commit in commits}
    return tuple(commit.info(shas) for commit in commits)


class Comparison(BaseModel):
    total_commits: int


class Issue(BaseModel):
    title: Text
    body: Text = ""
    pull_request: object = None


class Status(BaseModel):
    context: Text
    status: Text
    description: Text = ""
    target_url: Text = ""
    creator: User | None = None

    def run(self) -> Run:
        return Run(
            name=self.context,
            state=_RUN_STATES.get(self.status, RunState.SKIPPED),
            url=self.target_url if self.target_url.startswith(("http://", "https://")) else "",
            description=self.description,
            reporter=self.creator.login if self.creator else "",
        )

    def gate(self) -> GateStatus | None:
        """A state that we never post, such as "skipped", reads as none, so that it is replaced."""
        if self.status not in tuple(StatusState):
            return None
        return GateStatus(StatusState(self.status), self.description, self.target_url)


class CombinedStatus(BaseModel):
    statuses: list[Status] | None


REPOSITORY = TypeAdapter(Repository)
PULL = TypeAdapter(Pull)
# Gitea lists a pull that it fails to load as null.
PULLS = TypeAdapter(list[Pull | None])
REFERENCES: TypeAdapter[list[Reference] | Reference] = TypeAdapter(list[Reference] | Reference)
COMMITS = TypeAdapter(list[Commit])
COMPARISON = TypeAdapter(Comparison)
ISSUE = TypeAdapter(Issue)
STATUS = TypeAdapter(Status)
COMBINED_STATUS = TypeAdapter(CombinedStatus)
