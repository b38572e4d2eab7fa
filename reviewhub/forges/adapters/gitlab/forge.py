"""GitLab.com and self-managed GitLab. A project goes by its id, which outlives a move."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO
from urllib.parse import quote

from reviewhub.core.adapters.errors import ForgeError, ForgeUnavailable, NotFound
from reviewhub.core.adapters.http import ForgeClient
from reviewhub.core.domain.diffs import Diff
from reviewhub.core.domain.forge_facts import (
    BranchCommit,
    Comment,
    CommitReport,
    GateStatus,
    PullFacts,
    RepositoryFacts,
    RepositoryRef,
    TicketFacts,
    TicketRef,
)
from reviewhub.environments.domain.deployments import Deployment
from reviewhub.evidence.domain.contracts import FileContent
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.branch_commits import read_commits
from reviewhub.forges.adapters.files import read_branch_head, read_file
from reviewhub.forges.adapters.gitlab import replies
from reviewhub.forges.adapters.gitlab.authors import CommitAuthors
from reviewhub.forges.adapters.gitlab.deployments import GitLabDeployments
from reviewhub.forges.adapters.gitlab.diffs import GitLabDiff
from reviewhub.forges.adapters.gitlab.pipelines import GitLabPipelines
from reviewhub.forges.adapters.gitlab.replies import FULL_PAGES
from reviewhub.intent.domain.references import closing_references


def gitlab_client(access: Access) -> ForgeClient:
    return ForgeClient(
        f"{access.web_url.rstrip('/')}/api/v4",
        token=access.token,
        token_header="" if access.is_oauth else "PRIVATE-TOKEN",
        cache=access.cache,
        note_quota=access.note_quota,
    )


class GitLabForge:
    def __init__(self, access: Access) -> None:
        self._web_url = access.web_url.rstrip("/")
        self._access = access
        self._has_token = bool(access.token)
        self._client = gitlab_client(access)
        # A note can be reached only through its merge request.
        self._note_routes: dict[int, str] = {}

    def close(self) -> None:
        self._client.close()

    def find_repository(self, path: str) -> RepositoryFacts:
        try:
            reply = self._client.get(f"/projects/{quote(path, safe='')}")
        except NotFound:
            why = "the token cannot see it" if self._has_token else "it needs a token"
            raise NotFound(f"Project {path} was not found at {self._web_url}, or {why}.") from None
        return reply.read(replies.PROJECT).facts()

    def repository(self, external_id: int) -> RepositoryFacts:
        return self._client.get(f"/projects/{external_id}").read(replies.PROJECT).facts()

    def open_pulls(self, repository: RepositoryRef) -> list[PullFacts]:
        return self._pulls(repository, state="opened")

    def ended_pulls(self, repository: RepositoryRef, *, since: datetime) -> list[PullFacts]:
        after = f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        listed = self._pulls(repository, state="all", updated_after=after)
        return [pull for pull in listed if pull.ended_at]

    def pull(self, repository: RepositoryRef, number: int) -> PullFacts:
        request = self._client.get(_pull_route(repository, number)).read(replies.MERGE_REQUEST)
        if not request.sha:
            # Until GitLab has prepared it, or its branch exists. A poll finds it afterwards.
            raise NotFound(f"{repository.path}!{number} has no commit yet.")
        return request.facts()

    def diff(self, repository: RepositoryRef, pull: PullFacts) -> Diff:
        authors = CommitAuthors(self._access, self._client, repository, pull.number)
        return GitLabDiff(
            self._client, authors, project_id=repository.external_id, pull=pull
        ).read()

    def closing_references(self, repository: RepositoryRef, pull: PullFacts) -> list[TicketRef]:
        # GitLab lists none for a merge request into a branch other than the default one.
        found = closing_references(
            pull.body, repository_path=repository.path, web_urls=[self._web_url]
        )
        route = f"{_pull_route(repository, pull.number)}/closes_issues"
        for issue in self._client.get(route, FULL_PAGES).read(replies.ISSUES):
            if issue.iid and (path := self._home_of(issue, repository)):
                found.append(TicketRef(path, issue.iid))
        return list({(each.repository_path.lower(), each.number): each for each in found}.values())

    def ticket(self, repository: RepositoryRef, number: int) -> TicketFacts:
        reply = self._client.get(f"/projects/{repository.external_id}/issues/{number}")
        issue = reply.read(replies.ISSUE)
        return TicketFacts(issue.title, issue.description)

    def issues(self, repository: RepositoryRef, *, since: datetime) -> dict[int, TicketFacts]:
        after = f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        route = f"/projects/{repository.external_id}/issues"
        pages = self._client.pages(route, {**FULL_PAGES, "updated_after": after}, keep=False)
        listed = (each for page in pages for each in page.read(replies.OWN_ISSUES))
        return {each.iid: TicketFacts(each.title, each.description) for each in listed}

    def create_issue(self, repository: RepositoryRef, title: str, body: str) -> int:
        route = f"/projects/{repository.external_id}/issues"
        reply = self._client.post(route, {"title": title, "description": body})
        return reply.read(replies.OWN_ISSUE).iid

    def branch_head(self, repository: RepositoryRef, branch: str) -> str:
        route = f"/projects/{repository.external_id}/repository/branches/{quote(branch, safe='')}"
        return read_branch_head(self._client, route)

    def commits_from(self, repository: RepositoryRef, sha: str) -> Iterator[BranchCommit]:
        route = f"/projects/{repository.external_id}/repository/commits"
        return read_commits(self._client, route, {**FULL_PAGES, "ref_name": sha})

    def file(self, repository: RepositoryRef, sha: str, path: str) -> FileContent | None:
        route = f"/projects/{repository.external_id}/repository/files/{quote(path, safe='')}"
        return read_file(self._client, route, sha)

    def download_archive(
        self, repository: RepositoryRef, sha: str, into: IO[bytes], *, most_bytes: int
    ) -> None:
        route = f"/projects/{repository.external_id}/repository/archive.tar.gz"
        self._client.download(route, into, most_bytes=most_bytes, params={"sha": sha})

    def merge_base(self, repository: RepositoryRef, pull: PullFacts) -> str:
        if not pull.base_sha:
            raise ForgeUnavailable(f"GitLab has not compared {repository.path}!{pull.number} yet.")
        return pull.base_sha

    def commit_report(self, repository: RepositoryRef, sha: str) -> CommitReport:
        return self._pipelines(repository).report(sha)

    def gate_status(self, repository: RepositoryRef, sha: str) -> GateStatus | None:
        return self.commit_report(repository, sha).gate

    def post_gate_status(self, repository: RepositoryRef, sha: str, status: GateStatus) -> None:
        self._pipelines(repository).post(sha, status)

    def deployments(self, repository: RepositoryRef, sha: str) -> list[Deployment]:
        reader = GitLabDeployments(
            self._client, project_id=repository.external_id, web_url=self._web_url
        )
        return reader.of_commit(sha, self._pipelines(repository).of_commit(sha))

    def comments(self, repository: RepositoryRef, number: int) -> list[Comment]:
        route = f"{_pull_route(repository, number)}/notes"
        pages = self._client.pages(route, {**FULL_PAGES, "order_by": "created_at", "sort": "asc"})
        notes = [note for page in pages for note in page.read(replies.NOTES)]
        self._note_routes |= {note.id: route for note in notes}
        return [note.facts() for note in notes if note.is_conversation]

    def create_comment(self, repository: RepositoryRef, number: int, body: str) -> Comment:
        route = f"{_pull_route(repository, number)}/notes"
        note = self._client.post(route, {"body": body}).read(replies.NOTE)
        self._note_routes[note.id] = route
        return note.facts()

    def edit_comment(self, repository: RepositoryRef, comment_id: int, body: str) -> None:
        if comment_id not in self._note_routes:
            raise ForgeError(f"Note {comment_id} must be listed before it is edited.")
        self._client.send("PUT", f"{self._note_routes[comment_id]}/{comment_id}", {"body": body})

    def own_login(self, repository: RepositoryRef, sha: str) -> str:
        return self._client.get("/user").read(replies.USER).username

    def _pulls(self, repository: RepositoryRef, **query: str) -> list[PullFacts]:
        route = f"/projects/{repository.external_id}/merge_requests"
        pages = self._client.pages(route, {**FULL_PAGES, **query})
        listed = {each.iid: each for page in pages for each in page.read(replies.MERGE_REQUESTS)}
        return [each.facts() for _, each in sorted(listed.items()) if each.sha]

    def _home_of(self, issue: replies.Issue, repository: RepositoryRef) -> str:
        if issue.project_id in (None, repository.external_id):
            return repository.path
        if issue.references:
            return issue.references.full.rpartition("#")[0]
        path, found, _ = issue.web_url.removeprefix(f"{self._web_url}/").partition("/-/")
        return path if found and "://" not in path else ""

    def _pipelines(self, repository: RepositoryRef) -> GitLabPipelines:
        return GitLabPipelines(
            self._client, project_id=repository.external_id, has_token=self._has_token
        )


def _pull_route(repository: RepositoryRef, number: int) -> str:
    return f"/projects/{repository.external_id}/merge_requests/{number}"
