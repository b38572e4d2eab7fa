import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import islice, takewhile
from typing import IO, Any
from urllib.parse import quote

from reviewhub.core.adapters.errors import (
    ForgeError,
    ForgeRefused,
    ForgeUnavailable,
    HeadMoved,
    NotFound,
)
from reviewhub.core.adapters.http import MAX_PAGES, ForgeClient
from reviewhub.core.domain.diffs import Diff
from reviewhub.core.domain.forge_facts import (
    GATE_CONTEXT,
    BranchCommit,
    CommitReport,
    GateStatus,
    Hint,
    PullFacts,
    PullState,
    RepositoryFacts,
    RepositoryRef,
    TicketFacts,
    TicketRef,
)
from reviewhub.core.domain.text import storable
from reviewhub.environments.domain.deployments import Deployment
from reviewhub.evidence.domain.contracts import FileContent
from reviewhub.forges.adapters.base import Access, Received, repository_route
from reviewhub.forges.adapters.branch_commits import read_commits
from reviewhub.forges.adapters.comments import IssueComments
from reviewhub.forges.adapters.files import contents_route, read_branch_head, read_file
from reviewhub.forges.adapters.gitea import replies
from reviewhub.forges.adapters.issues import RepositoryIssues
from reviewhub.forges.adapters.patches import Patch, read_patch
from reviewhub.forges.adapters.webhooks import (
    check_signature,
    json_object,
    number_at,
    shared_hints,
    unwrapped,
)
from reviewhub.intent.domain.references import closing_references

PAGE_SIZE = 50
MAX_COMMITS = 1000
# Each of these costs Gitea a git command per commit.
_BARE_COMMITS = {"verification": "false", "files": "false", "stat": "false"}


class GiteaForge(IssueComments, RepositoryIssues):
    def __init__(self, access: Access) -> None:
        self._web_url = access.web_url.rstrip("/")
        self._client = ForgeClient(f"{self._web_url}/api/v1", token=access.token)

    def close(self) -> None:
        self._client.close()

    def find_repository(self, path: str) -> RepositoryFacts:
        try:
            return self._client.get(repository_route(path)).read(replies.REPOSITORY).facts()
        except NotFound:
            raise NotFound(
                f"Repository {path} was not found at {self._web_url}, or the token cannot see it."
            ) from None

    def repository(self, external_id: int) -> RepositoryFacts:
        return self._repository(external_id).facts()

    def open_pulls(self, repository: RepositoryRef) -> list[PullFacts]:
        # A pull can be on two pages when the list shifts between them.
        pulls = self._pulls(repository, state="open", sort="oldest")
        return list({pull.number: pull for pull in pulls}.values())

    def ended_pulls(self, repository: RepositoryRef, *, since: datetime) -> list[PullFacts]:
        # Gitea keeps whole seconds.
        since = since.replace(microsecond=0)
        pulls = self._pulls(repository, state="closed", sort="recentupdate")
        recent = takewhile(lambda pull: pull.updated_at >= since, pulls)
        return list({pull.number: pull for pull in recent}.values())

    def pull(self, repository: RepositoryRef, number: int) -> PullFacts:
        reply = self._client.get(f"{repository_route(repository.path)}/pulls/{number}")
        pull = _facts(repository, reply.read(replies.PULL))
        if pull.state is PullState.OPEN:
            return pull
        # Gitea reports the branch's tip as the head, even of a pull that ended before that push.
        return replace(pull, head_sha=self._pull_ref(repository, number) or pull.head_sha)

    def diff(self, repository: RepositoryRef, pull: PullFacts) -> Diff:
        """Gitea diffs the pull's ref against a stored merge base, and both trail a push."""
        moved = HeadMoved(f"Pull {pull.number} changed while its diff was being read.")
        commits = self._commits(repository, pull.number)
        if commits and commits[0].sha != pull.head_sha:
            raise moved
        if self._merge_base_trails(repository, pull, commits):
            raise moved
        patch = self._patch(repository, pull.number)
        # Without its commits, an agent's pull could pass for a person's.
        if patch.files and not commits and pull.state is PullState.OPEN:
            raise moved
        if self._pull_ref(repository, pull.number) != pull.head_sha:
            raise moved
        if _compared(self.pull(repository, pull.number)) != _compared(pull):
            raise moved
        return Diff(patch.files, replies.commit_infos(commits[::-1]), patch.cut_short)

    def closing_references(self, repository: RepositoryRef, pull: PullFacts) -> list[TicketRef]:
        web_urls = [self._web_url]
        if "/issues/" in pull.body:
            # People copy links from the forge's public address, which may not be the one we use.
            found = self._repository(repository.external_id)
            web_urls.append(found.html_url.removesuffix(f"/{found.full_name}"))
        return closing_references(pull.body, repository_path=repository.path, web_urls=web_urls)

    def ticket(self, repository: RepositoryRef, number: int) -> TicketFacts:
        issue = self._client.get(f"{repository_route(repository.path)}/issues/{number}").read(
            replies.ISSUE
        )
        if issue.pull_request is not None:
            raise NotFound(f"{repository.path}#{number} is a pull, not an issue.")
        return TicketFacts(issue.title, issue.body)

    def branch_head(self, repository: RepositoryRef, branch: str) -> str:
        route = f"{repository_route(repository.path)}/branches/{quote(branch)}"
        return read_branch_head(self._client, route)

    def commits_from(self, repository: RepositoryRef, sha: str) -> Iterator[BranchCommit]:
        route = f"{repository_route(repository.path)}/commits"
        return read_commits(self._client, route, {**_BARE_COMMITS, "sha": sha, "limit": PAGE_SIZE})

    def file(self, repository: RepositoryRef, sha: str, path: str) -> FileContent | None:
        route = contents_route(repository_route(repository.path), path)
        return read_file(self._client, route, sha)

    def download_archive(
        self, repository: RepositoryRef, sha: str, into: IO[bytes], *, most_bytes: int
    ) -> None:
        route = f"{repository_route(repository.path)}/archive/{sha}.tar.gz"
        self._client.download(route, into, most_bytes=most_bytes)

    def merge_base(self, repository: RepositoryRef, pull: PullFacts) -> str:
        commits = self._commits(repository, pull.number)
        if not pull.base_sha or self._merge_base_trails(repository, pull, commits):
            raise ForgeUnavailable(f"Gitea has not compared {repository.path}#{pull.number} yet.")
        return pull.base_sha

    def commit_report(self, repository: RepositoryRef, sha: str) -> CommitReport:
        statuses = self._latest_statuses(repository, sha)
        ours = statuses.pop(GATE_CONTEXT, None)
        runs = tuple(status.run() for _, status in sorted(statuses.items()))
        return CommitReport(runs, ours.gate() if ours else None)

    def gate_status(self, repository: RepositoryRef, sha: str) -> GateStatus | None:
        return self.commit_report(repository, sha).gate

    def post_gate_status(self, repository: RepositoryRef, sha: str, status: GateStatus) -> None:
        document = {
            "context": GATE_CONTEXT,
            "state": status.state.value,
            "description": storable(status.description),
            "target_url": status.url,
        }
        route = f"{repository_route(repository.path)}/statuses/{quote(sha, safe='')}"
        self._client.post(route, document).read(replies.STATUS)

    def deployments(self, repository: RepositoryRef, sha: str) -> list[Deployment]:
        return []

    def own_login(self, repository: RepositoryRef, sha: str) -> str:
        try:
            return super().own_login(repository, sha)
        except ForgeRefused:
            # Asking takes read:user, which nothing else needs.
            ours = self._latest_statuses(repository, sha).get(GATE_CONTEXT)
            if ours is None or ours.creator is None:
                raise
            return ours.creator.login

    def _repository(self, external_id: int) -> replies.Repository:
        return self._client.get(f"/repositories/{external_id}").read(replies.REPOSITORY)

    def _pulls(self, repository: RepositoryRef, **query: str) -> Iterator[PullFacts]:
        route = f"{repository_route(repository.path)}/pulls"
        for page in self._client.pages(route, {**query, "limit": PAGE_SIZE}):
            yield from (_facts(repository, pull) for pull in page.read(replies.PULLS) if pull)

    def _pull_ref(self, repository: RepositoryRef, number: int) -> str:
        name = f"refs/pull/{number}/head"
        try:
            reply = self._client.get(f"{repository_route(repository.path)}/git/{name}")
        except NotFound:
            return ""
        found = reply.read(replies.REFERENCES)
        references = found if isinstance(found, list) else [found]
        return next((each.object.sha for each in references if each.ref == name), "")

    def _commits(self, repository: RepositoryRef, number: int) -> list[replies.Commit]:
        """Newest first."""
        route = f"{repository_route(repository.path)}/pulls/{number}/commits"
        pages = self._client.pages(route, {**_BARE_COMMITS, "limit": PAGE_SIZE})
        commits = (commit for page in pages for commit in page.read(replies.COMMITS))
        return list(islice(commits, MAX_COMMITS))

    def _merge_base_trails(
        self, repository: RepositoryRef, pull: PullFacts, commits: list[replies.Commit]
    ) -> bool:
        """The true merge base is the newest commit that the pull's own commits grow from."""
        if pull.state is not PullState.OPEN or len(commits) == MAX_COMMITS:
            return False
        own = {commit.sha for commit in commits}
        parents = [parent.sha for commit in commits for parent in commit.parents or ()]
        roots = [sha for sha in parents if sha not in own]
        if not roots or roots[0] == pull.base_sha:
            return False
        if pull.base_sha not in roots:
            return True
        # The base branch was merged in. The stored merge base is old if that merge contains it.
        route = f"{repository_route(repository.path)}/compare/{roots[0]}...{pull.base_sha}"
        return self._client.get(route, _BARE_COMMITS).read(replies.COMPARISON).total_commits == 0

    def _patch(self, repository: RepositoryRef, number: int) -> Patch:
        route = f"{repository_route(repository.path)}/pulls/{number}.diff"
        reply = self._client.get(route)
        patch = read_patch(reply.body, cut_short=reply.cut_short)
        if patch.cut_short or all(file.digest for file in patch.files):
            return patch
        # Only the form that carries binary files' content has their full hashes.
        reply = self._client.get(route, {"binary": "true"})
        return patch if reply.cut_short else read_patch(reply.body)

    def _latest_statuses(self, repository: RepositoryRef, sha: str) -> dict[str, replies.Status]:
        # This list has no Link header, and older versions give no true total.
        route = f"{repository_route(repository.path)}/commits/{quote(sha, safe='')}/status"
        statuses: dict[str, replies.Status] = {}
        for number in range(1, MAX_PAGES + 1):
            reply = self._client.get(route, {"limit": PAGE_SIZE, "page": number})
            page = reply.read(replies.COMBINED_STATUS).statuses or []
            statuses.update({status.context: status for status in page})
            total = reply.headers.get("x-total-count", "")
            more_are_counted = total.isdecimal() and int(total) > len(statuses)
            if not page or (len(page) < PAGE_SIZE and not more_are_counted):
                return statuses
        raise ForgeError(f"Commit {sha[:10]} has too many statuses to read.")


class GiteaWebhooks:
    def receive(self, headers: Mapping[str, str], body: bytes, secret: str) -> Received:
        headers = {name.lower(): value for name, value in headers.items()}
        # Gitea signs the JSON inside a form, not the form.
        document = unwrapped(headers, body)
        claimed = _header(headers, "signature") or headers.get("x-hub-signature-256", "")
        check_signature(document, claimed=claimed, secret=secret)
        return Received(
            guid=_header(headers, "delivery") or hashlib.sha256(document).hexdigest(),
            event=_header(headers, "event"),
            payload=json_object(document),
        )

    def hints(self, event: str, payload: Mapping[str, Any]) -> list[Hint]:
        repository_id = number_at(payload, "repository", "id", below=2**63)
        return shared_hints(repository_id, event, payload) if repository_id else []


def _facts(repository: RepositoryRef, pull: replies.Pull) -> PullFacts:
    if pull.base.repo_id != repository.external_id:
        raise ForgeError(f"{repository.path} is now the name of another repository.")
    return pull.facts()


def _compared(pull: PullFacts) -> tuple[str, str, str]:
    return pull.head_sha, pull.base_branch, pull.base_sha


def _header(headers: Mapping[str, str], name: str) -> str:
    values = (headers.get(f"x-{sender}-{name}") for sender in ("gitea", "forgejo", "github"))
    return storable(next(filter(None, values), ""))[:64]
