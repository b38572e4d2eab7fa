"""The parts of GitLab's replies that we read."""

import re
from datetime import UTC
from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, BaseModel, BeforeValidator, TypeAdapter

from reviewhub.core.domain.forge_facts import Comment, PullFacts, PullState, RepositoryFacts
from reviewhub.core.domain.text import Text
from reviewhub.forges.adapters.gitea.replies import Id, Sha

FULL_PAGES = {"per_page": 100}

_DEVELOPER = 30
_SPACED_DATE = re.compile(r"(\S+) (\S+) (UTC|[+-]\d\d:?\d\d)")
_TOKEN_USER = re.compile(r"(project|group)_\d+_bot(_\w+|\d*)")
# "locked" is an open one in the middle of being merged.
_ENDED = {"merged": PullState.MERGED, "closed": PullState.CLOSED}


def _as_iso(value: Any) -> Any:
    """Besides ISO 8601, GitLab writes "2016-08-12 15:23:28 UTC" and "... +0200"."""
    if isinstance(value, str) and (spaced := _SPACED_DATE.fullmatch(value)):
        return f"{spaced[1]}T{spaced[2]}{spaced[3].replace('UTC', 'Z')}"
    return value


Moment = Annotated[
    AwareDatetime, BeforeValidator(_as_iso), AfterValidator(lambda at: at.astimezone(UTC))
]


class User(BaseModel):
    username: Text = ""


class _Membership(BaseModel):
    access_level: int = 0


class _Permissions(BaseModel):
    project_access: _Membership | None = None
    group_access: _Membership | None = None


class Project(BaseModel):
    id: Id
    path_with_namespace: Text
    default_branch: Text = ""
    # Left out for a reader without a token, who sees public projects only.
    visibility: Text = "public"
    archived: bool = False
    issues_access_level: Text = "enabled"
    permissions: _Permissions | None = None
    only_allow_merge_if_pipeline_succeeds: bool | None = None
    allow_merge_on_skipped_pipeline: bool | None = None

    def facts(self) -> RepositoryFacts:
        held = self.permissions or _Permissions()
        levels = [each.access_level for each in (held.project_access, held.group_access) if each]
        return RepositoryFacts(
            external_id=self.id,
            path=self.path_with_namespace,
            default_branch=self.default_branch,
            is_private=self.visibility != "public",
            can_post=max(levels, default=0) >= _DEVELOPER and not self.archived,
            has_issues=self.issues_access_level != "disabled",
        )


class Pipeline(BaseModel):
    id: Id
    project_id: Id | None = None
    sha: Sha
    ref: Text
    status: Text
    web_url: Text = ""
    yaml_errors: Text = ""
    source: Text = ""
    created_at: Moment | None = None


class DiffRefs(BaseModel):
    base_sha: Sha = ""
    head_sha: Sha = ""


class MergeRequest(BaseModel):
    iid: Id
    title: Text
    description: Text = ""
    state: Text
    author: User | None = None
    sha: Sha = ""
    source_branch: Text
    target_branch: Text
    # Null once the fork is deleted.
    source_project_id: int | None = None
    target_project_id: int
    merge_commit_sha: Sha = ""
    squash_commit_sha: Sha = ""
    draft: bool = False
    work_in_progress: bool = False
    labels: list[Text] | None = None
    created_at: Moment
    updated_at: Moment
    merged_at: Moment | None = None
    closed_at: Moment | None = None
    # Lists leave these three out. The count reads "1000+" where the diff overflowed.
    changes_count: Text = ""
    diff_refs: DiffRefs | None = None
    head_pipeline: Pipeline | None = None

    @property
    def is_open(self) -> bool:
        return self.state not in _ENDED

    def facts(self) -> PullFacts:
        state = _ENDED.get(self.state, PullState.OPEN)
        ended_at = self.merged_at if state is PullState.MERGED else self.closed_at
        # A fast-forward lands the head itself.
        landed = self.merge_commit_sha or self.squash_commit_sha or self.sha
        return PullFacts(
            number=self.iid,
            title=self.title,
            body=self.description,
            state=state,
            author_login=self.author.username if self.author else "",
            head_sha=self.sha,
            branch=self.source_branch,
            base_branch=self.target_branch,
            base_sha=self.diff_refs.base_sha if self.diff_refs else "",
            opened_at=self.created_at,
            updated_at=self.updated_at,
            ended_at=None if self.is_open else ended_at or self.updated_at,
            merge_sha=landed if state is PullState.MERGED else "",
            is_draft=self.draft or self.work_in_progress,
            is_fork=self.source_project_id != self.target_project_id,
            labels=tuple(self.labels or ()),
            file_count=int(self.changes_count) if self.changes_count.isdecimal() else None,
        )


class Commit(BaseModel):
    id: Sha
    message: Text = ""
    author_name: Text = ""
    author_email: Text = ""
    parent_ids: list[Sha] | None = None


class _References(BaseModel):
    full: Text = ""


class Issue(BaseModel):
    # An outside tracker's issue has none.
    iid: Id | None = None
    project_id: int | None = None
    title: Text = ""
    description: Text = ""
    web_url: Text = ""
    references: _References | None = None


class OwnIssue(Issue):
    iid: Id


class Note(BaseModel):
    id: Id
    author: User | None = None
    body: Text = ""
    type: Text = ""
    system: bool = False
    internal: bool = False
    updated_at: Moment

    @property
    def is_conversation(self) -> bool:
        return not (self.system or self.internal or self.type == "DiffNote")

    def facts(self) -> Comment:
        login = self.author.username if self.author else ""
        is_bot = bool(_TOKEN_USER.fullmatch(login))
        return Comment(self.id, login, is_bot, self.body, self.updated_at)


USER = TypeAdapter(User)
PROJECT = TypeAdapter(Project)
PIPELINES = TypeAdapter(list[Pipeline])
MERGE_REQUEST = TypeAdapter(MergeRequest)
MERGE_REQUESTS = TypeAdapter(list[MergeRequest])
COMMIT = TypeAdapter(Commit)
COMMIT = TypeAdapter(Commit)
COMMITS = TypeAdapter(list[Commit])
ISSUE = TypeAdapter(Issue)
ISSUES = TypeAdapter(list[Issue])
OWN_ISSUE = TypeAdapter(OwnIssue)
OWN_ISSUES = TypeAdapter(list[OwnIssue])
NOTE = TypeAdapter(Note)
NOTES = TypeAdapter(list[Note])
