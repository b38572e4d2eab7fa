"""Who wrote a merge request's commits. REST lists them with neither accounts nor parents."""

from collections.abc import Sequence
from contextlib import closing

from pydantic import BaseModel, Field, TypeAdapter

from reviewhub.core.adapters.errors import ForgeError, ForgeUnavailable, NotFound, RateLimited
from reviewhub.core.adapters.http import ForgeClient
from reviewhub.core.domain.diffs import CommitInfo, is_base_merge
from reviewhub.core.domain.forge_facts import RepositoryRef
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.gitlab import replies

# Each costs a request. An older merge counts as its author's work.
MAX_MERGES = 20

_QUERY = """query($path: ID!, $iid: String!) {
  project(fullPath: $path) {
    mergeRequest(iid: $iid) {
      commits(first: 100) { nodes { sha author { username } } }
      commitsWithoutMergeCommits(first: 100) { nodes { sha } }
    }
  }
}"""


class _Commit(BaseModel):
    sha: str
    author: replies.User | None = None


class _Commits(BaseModel):
    nodes: list[_Commit | None] | None = None


class _MergeRequest(BaseModel):
    commits: _Commits | None = None
    ordinary: _Commits | None = Field(None, alias="commitsWithoutMergeCommits")


class _Project(BaseModel):
    merge_request: _MergeRequest | None = Field(None, alias="mergeRequest")


class _Data(BaseModel):
    project: _Project | None = None


class _Answer(BaseModel):
    data: _Data | None = None


_ANSWER = TypeAdapter(_Answer)


class CommitAuthors:
    def __init__(
        self, access: Access, client: ForgeClient, repository: RepositoryRef, number: int
    ) -> None:
        self._access = access
        self._client = client
        self._repository = repository
        self._number = number

    def describe(self, commits: Sequence[replies.Commit]) -> tuple[CommitInfo, ...]:
        """`commits` are all of the merge request's, oldest first."""
        found = self._ask()
        named, ordinary = _by_sha(found.commits), _by_sha(found.ordinary)
        # GraphQL gives the newest 100. An account is found by address, so that names older ones.
        logins = {
            commit.author_email.lower(): author.username
            for commit in commits
            if (author := named.get(commit.id))
        }
        merges = [
            commit.id
            for commit in commits
            if commit.id not in ordinary
            and (commit.id in named or commit.message.startswith("Merge "))
        ]
        parents = {sha: self._parents(sha) for sha in merges[-MAX_MERGES:]}
        shas = {commit.id for commit in commits}
        return tuple(
            CommitInfo(
                message=commit.message,
                author_name=commit.author_name,
                author_email=commit.author_email,
                author_login=logins.get(commit.author_email.lower(), ""),
                sha=commit.id,
                is_base_merge=is_base_merge(parents.get(commit.id, ()), shas),
            )
            for commit in commits
        )

    def _ask(self) -> _MergeRequest:
        """Empty where GraphQL is closed to us, which must not hold every merge request."""
        url = f"{self._access.web_url.rstrip('/')}/api/graphql"
        variables = {"path": self._repository.path, "iid": str(self._number)}
        try:
            with closing(ForgeClient(url, token=self._access.token)) as client:
                data = client.post("", {"query": _QUERY, "variables": variables}).read(_ANSWER).data
        except (RateLimited, ForgeUnavailable):
            raise
        except ForgeError:
            data = None
        return (data and data.project and data.project.merge_request) or _MergeRequest()

    def _parents(self, sha: str) -> Sequence[str]:
        route = f"/projects/{self._repository.external_id}/repository/commits/{sha}"
        try:
            return self._client.get(route, {"stats": "false"}).read(replies.COMMIT).parent_ids or ()
        except NotFound:
            # It was force-pushed away meanwhile, which the caller finds out next.
            return ()


def _by_sha(commits: _Commits | None) -> dict[str, replies.User | None]:
    nodes = commits.nodes if commits else None
    return {node.sha: node.author for node in nodes or () if node}
