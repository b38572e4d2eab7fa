"""github.com and GitHub Enterprise Server."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import islice, takewhile
from typing import IO
from urllib.parse import quote

from reviewhub.core.adapters.errors import ForgeError, ForgeRefused, HeadMoved, NotFound
from reviewhub.core.adapters.http import ForgeClient, github_api_url
from reviewhub.core.domain.diffs import Diff
from reviewhub.core.domain.forge_facts import (
    GATE_CONTEXT,
    BranchCommit,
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
from reviewhub.forges.adapters.base import Access, repository_route
from reviewhub.forges.adapters.branch_commits import read_commits
from reviewhub.forges.adapters.comments import IssueComments
from reviewhub.forges.adapters.files import contents_route, read_branch_head, read_file
from reviewhub.forges.adapters.gitea.replies import COMMITS, ISSUE, REPOSITORY, Commit, commit_infos
from reviewhub.forges.adapters.github import replies, runs
from reviewhub.forges.adapters.github.deployments import GitHubDeployments
from reviewhub.forges.adapters.github.files import FILES
from reviewhub.forges.adapters.github.links import linked_issues
from reviewhub.forges.adapters.github.modes import GitHubModes
from reviewhub.forges.adapters.issues import RepositoryIssues
from reviewhub.forges.adapters.merge_queues import github_queue_entries
from reviewhub.gate.domain.gate import QueueEntry
from reviewhub.intent.domain.references import closing_references

PAGE_SIZE = 100
# GitHub ends these lists here without saying so.
MAX_FILES = 3000
MAX_COMMITS = 250

_FULL_PAGES = {"per_page": PAGE_SIZE}
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}


class GitHubForge(IssueComments, RepositoryIssues):
    def __init__(self, access: Access) -> None:
        self._access = access
        self._web_url = access.web_url.rstrip("/")
        self._client = ForgeClient(
            github_api_url(self._web_url),
            token=access.token,
            headers=_HEADERS,
            cache=access.cache,
            note_quota=access.note_quota,
        )

    def close(self) -> None:
        self._client.close()

    def find_repository(self, path: str) -> RepositoryFacts:
        try:
            return self._client.get(repository_route(path)).read(REPOSITORY).facts()
        except NotFound:
            why = "the token cannot see it" if self._access.token else "it needs a token"
            raise NotFound(
                f"Repository {path} was not found at {self._web_url}, or {why}."
            ) from None

    def repository(self, external_id: int) -> RepositoryFacts:
        return self._client.get(f"/repositories/{external_id}").read(REPOSITORY).facts()

    def open_pulls(self, repository: RepositoryRef) -> list[PullFacts]:
        pulls = self._pulls(repository, state="open", per_page=PAGE_SIZE)
        return sorted({pull.number: pull for pull in pulls}.values(), key=lambda pull: pull.number)

    def ended_pulls(self, repository: RepositoryRef, *, since: datetime) -> list[PullFacts]:
        # GitHub keeps whole seconds.
        since = since.replace(microsecond=0)
        pulls = self._pulls(repository, state="closed", per_page=30)
        recent = takewhile(lambda pull: pull.updated_at >= since, pulls)
        return list({pull.number: pull for pull in recent}.values())

    def pull(self, repository: RepositoryRef, number: int) -> PullFacts:
        reply = self._client.get(f"{repository_route(repository.path)}/pulls/{number}")
        return _facts(repository, reply.read(replies.PULL))

    def diff(self, repository: RepositoryRef, pull: PullFacts) -> Diff:
        """The lists belong to the pull and not to a commit, so the pull is read again after."""
        moved = HeadMoved(f"Pull {pull.number} changed while its diff was being read.")
        route = f"{repository_route(repository.path)}/pulls/{pull.number}"
        pages = self._client.pages(f"{route}/commits", _FULL_PAGES, keep=False)
        commits = [commit for page in pages for commit in page.read(COMMITS)]
        if 0 < len(commits) < MAX_COMMITS and not _end_at(commits, pull.head_sha):
            raise moved
        pages = self._client.pages(f"{route}/files", _FULL_PAGES, keep=False)
        listed = (file.change() for page in pages for file in page.read(FILES))
        files = tuple(islice(listed, MAX_FILES))
        after = self.pull(repository, pull.number)
        # Without its commits, an agent's pull could pass for a person's.
        if _compared(after) != _compared(pull) or (files and not commits and not pull.ended_at):
            raise moved
        if len(commits) >= MAX_COMMITS:
            # Nothing shows that these lists are the new head's, so they may carry no sign-off.
            files = tuple(replace(file, digest="") for file in files)
        home = repository_route(repository.path)
        files = GitHubModes(self._client, repository_route=home, sha=pull.head_sha).add_to(files)
        is_capped = len(files) == MAX_FILES and after.file_count != MAX_FILES
        cut_short = is_capped or len(files) < (after.file_count or 0)
        return Diff(files, commit_infos(commits), cut_short)

    def closing_references(self, repository: RepositoryRef, pull: PullFacts) -> list[TicketRef]:
        # GitHub links keywords only on a pull into the default branch, and a moment late.
        written = closing_references(
            pull.body, repository_path=repository.path, web_urls=[self._web_url]
        )
        linked = linked_issues(self._access, repository, pull) if self._access.token else []
        both = {(each.repository_path.lower(), each.number): each for each in (*written, *linked)}
        return list(both.values())

    def ticket(self, repository: RepositoryRef, number: int) -> TicketFacts:
        issue = self._client.get(f"{repository_route(repository.path)}/issues/{number}").read(ISSUE)
        if issue.pull_request is not None:
            raise NotFound(f"{repository.path}#{number} is a pull, not an issue.")
        return TicketFacts(issue.title, issue.body)

    def branch_head(self, repository: RepositoryRef, branch: str) -> str:
        route = f"{repository_route(repository.path)}/branches/{quote(branch)}"
        return read_branch_head(self._client, route)

    def commits_from(self, repository: RepositoryRef, sha: str) -> Iterator[BranchCommit]:
        route = f"{repository_route(repository.path)}/commits"
        return read_commits(self._client, route, {**_FULL_PAGES, "sha": sha})

    def file(self, repository: RepositoryRef, sha: str, path: str) -> FileContent | None:
        route = contents_route(repository_route(repository.path), path)
        return read_file(self._client, route, sha)

    def download_archive(
        self, repository: RepositoryRef, sha: str, into: IO[bytes], *, most_bytes: int
    ) -> None:
        route = f"{repository_route(repository.path)}/tarball/{sha}"
        self._client.download(route, into, most_bytes=most_bytes)

    def merge_base(self, repository: RepositoryRef, pull: PullFacts) -> str:
        # The pull's own base commit is a tip of that branch. Only the first page lists the files.
        route = f"{repository_route(repository.path)}/compare/{pull.base_sha}...{pull.head_sha}"
        reply = self._client.get(route, {"per_page": 1, "page": 2})
        return reply.read(replies.MERGE_BASE).sha

    def commit_report(self, repository: RepositoryRef, sha: str) -> CommitReport:
        statuses = self._statuses(repository, sha)
        ours = statuses.pop(GATE_CONTEXT, None)
        found = [status.run() for status in statuses.values()]
        check_runs, workflow_runs = self._check_runs(repository, sha), []
        if runs.may_hold_superseded_runs(check_runs):
            # Without the Actions permission, the runs' times have to do.
            with suppress(ForgeRefused, NotFound):
                workflow_runs = self._workflow_runs(repository, sha)
        found += runs.standing_runs(check_runs, workflow_runs)
        found.sort(key=lambda run: run.name)
        return CommitReport(tuple(found), ours.gate() if ours else None)

    def gate_status(self, repository: RepositoryRef, sha: str) -> GateStatus | None:
        ours = self._statuses(repository, sha).get(GATE_CONTEXT)
        return ours.gate() if ours else None

    def post_gate_status(self, repository: RepositoryRef, sha: str, status: GateStatus) -> None:
        document = {
            "context": GATE_CONTEXT,
            "state": status.state.value,
            "description": runs.fitted(status.description),
            "target_url": status.url,
        }
        route = f"{repository_route(repository.path)}/statuses/{quote(sha, safe='')}"
        try:
            self._client.post(route, document).read(runs.STATUS)
        except ForgeError as error:
            if "maximum number of statuses" not in str(error):
                raise
            raise ForgeError(
                f"GitHub takes 1,000 statuses a commit, and {sha[:10]} has them all. "
                "Push a new commit."
            ) from None

    def deployments(self, repository: RepositoryRef, sha: str) -> list[Deployment]:
        route = repository_route(repository.path)
        reader = GitHubDeployments(self._client, repository_route=route, web_url=self._web_url)
        return reader.of_commit(sha)

    def queue_entries(self, repository: RepositoryRef) -> list[QueueEntry]:
        return github_queue_entries(self._client, repository_route(repository.path))

    def _pulls(self, repository: RepositoryRef, **query: str | int) -> Iterator[PullFacts]:
        route = f"{repository_route(repository.path)}/pulls"
        # In this order any change, even one that adds a page, changes the first page's ETag.
        for page in self._client.pages(route, {**query, "sort": "updated", "direction": "desc"}):
            yield from (_facts(repository, pull) for pull in page.read(replies.PULLS))

    def _statuses(self, repository: RepositoryRef, sha: str) -> dict[str, runs.Status]:
        pages = self._client.pages(f"{_commit_route(repository, sha)}/status", _FULL_PAGES)
        listed = (each for page in pages for each in page.read(runs.COMBINED_STATUS).statuses)
        return {status.context.lower(): status for status in listed}

    def _check_runs(self, repository: RepositoryRef, sha: str) -> list[runs.CheckRun]:
        pages = self._client.pages(f"{_commit_route(repository, sha)}/check-runs", _FULL_PAGES)
        try:
            return [each for page in pages for each in page.read(runs.CHECK_RUNS).check_runs]
        except ForgeRefused as refusal:
            # A fine-grained token may be unable to read check runs, yet able to read workflows.
            try:
                return self._workflow_runs(repository, sha)
            except (ForgeRefused, NotFound):
                raise ForgeRefused(f"Reading CI needs Checks or Actions. {refusal}") from None
        except ForgeError as error:
            if "No commit found" not in str(error):
                raise
            raise NotFound(f"{repository.path} has no commit {sha[:10]}.") from None

    def _workflow_runs(self, repository: RepositoryRef, sha: str) -> list[runs.CheckRun]:
        route = f"{repository_route(repository.path)}/actions/runs"
        pages = self._client.pages(route, {**_FULL_PAGES, "head_sha": sha})
        return [run for page in pages for run in page.read(runs.WORKFLOW_RUNS).workflow_runs]


def _commit_route(repository: RepositoryRef, sha: str) -> str:
    return f"{repository_route(repository.path)}/commits/{quote(sha, safe='')}"


def _facts(repository: RepositoryRef, pull: replies.Pull) -> PullFacts:
    if pull.base.repo and pull.base.repo.id != repository.external_id:
        raise ForgeError(f"{repository.path} is now the name of another repository.")
    return pull.facts()


def _end_at(commits: list[Commit], head_sha: str) -> bool:
    parents = {parent.sha for commit in commits for parent in commit.parents or ()}
    return head_sha in {commit.sha for commit in commits} - parents


def _compared(pull: PullFacts) -> tuple[str, str, str]:
    return pull.head_sha, pull.base_branch, pull.base_sha
