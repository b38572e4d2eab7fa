"""The parts of GitHub's replies about repositories and pulls that we read."""

from pydantic import AliasPath, AwareDatetime, BaseModel, Field, TypeAdapter

from reviewhub.core.domain.forge_facts import PullFacts, PullState
from reviewhub.core.domain.text import Text
from reviewhub.forges.adapters.gitea.replies import Id, Label, Sha, User


class RepositoryId(BaseModel):
    id: Id


class Branch(BaseModel):
    ref: Text
    sha: Sha
    # Null once a fork is deleted.
    repo: RepositoryId | None = None


class Pull(BaseModel):
    number: Id
    title: Text
    body: Text = ""
    state: Text
    user: User | None = None
    head: Branch
    base: Branch
    merge_commit_sha: Sha = ""
    # Absent from lists; null while GitHub works it out.
    mergeable: bool | None = True
    draft: bool | None = None
    labels: list[Label] | None = None
    changed_files: int | None = None
    created_at: AwareDatetime
    updated_at: AwareDatetime
    merged_at: AwareDatetime | None = None
    closed_at: AwareDatetime | None = None

    def facts(self) -> PullFacts:
        state = PullState.OPEN if self.state == "open" else PullState.CLOSED
        state = PullState.MERGED if self.merged_at else state
        ended_at = self.merged_at or self.closed_at or self.updated_at
        # Until a pull is found mergeable, its test merge can still be that of an earlier head.
        has_merge = state is PullState.MERGED or (state is PullState.OPEN and self.mergeable)
        return PullFacts(
            number=self.number,
            title=self.title,
            body=self.body,
            state=state,
            author_login=self.user.login if self.user else "",
            head_sha=self.head.sha,
            branch=self.head.ref,
            base_branch=self.base.ref,
            base_sha=self.base.sha,
            opened_at=self.created_at,
            updated_at=self.updated_at,
            ended_at=None if state is PullState.OPEN else ended_at,
            merge_sha=self.merge_commit_sha if has_merge else "",
            is_draft=bool(self.draft),
            is_fork=self.head.repo != self.base.repo,
            labels=tuple(label.name for label in self.labels or ()),
            file_count=self.changed_files,
        )


PULL = TypeAdapter(Pull)
PULLS = TypeAdapter(list[Pull])


class MergeBase(BaseModel):
    sha: str = Field(
        validation_alias=AliasPath("merge_base_commit", "sha"), pattern=r"^[0-9a-f]{40,64}$"
    )


MERGE_BASE = TypeAdapter(MergeBase)
