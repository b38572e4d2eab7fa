"""A forge with no network and no store of its own: it shows what ReviewHub last recorded."""

from collections.abc import Iterator
from datetime import datetime
from typing import IO

from django.db.models import Max, QuerySet

from reviewhub.config import clock
from reviewhub.core.adapters.errors import NotFound
from reviewhub.core.domain.diffs import Diff
from reviewhub.core.domain.forge_facts import (
    BranchCommit,
    Comment,
    CommitReport,
    ForgeKind,
    GateStatus,
    PullFacts,
    PullState,
    RepositoryFacts,
    RepositoryRef,
    Run,
    RunState,
    TicketFacts,
    TicketRef,
)
from reviewhub.core.queries.changed_lines import files_with_lines
from reviewhub.demo.contract_files import FILES, MAIN_SHA
from reviewhub.environments.domain.deployments import Deployment
from reviewhub.evidence.domain.contracts import FileContent
from reviewhub.forges.adapters import registry
from reviewhub.gate.domain.comments import comment_text
from reviewhub.gate.queries.batch import summary_of
from reviewhub.models import Commit, FollowUp, Pull, PullComment, Repository, Ticket

# With no host, so that links to the forge lead to the demo's own page on any port.
WEB_URL = "/demo/forge"
LOGIN = "sample-reviewhub"


def register() -> None:
    registry.register(ForgeKind.SAMPLE, lambda access: SampleForge())


class SampleForge:
    def close(self) -> None:
        pass

    def find_repository(self, path: str) -> RepositoryFacts:
        return _facts(_repositories().filter(path=path).first())

    def repository(self, external_id: int) -> RepositoryFacts:
        return _facts(_repositories().filter(external_id=external_id).first())

    def open_pulls(self, repository: RepositoryRef) -> list[PullFacts]:
        return [pull.as_facts() for pull in _pulls(repository).filter(state=PullState.OPEN)]

    def ended_pulls(self, repository: RepositoryRef, *, since: datetime) -> list[PullFacts]:
        return [pull.as_facts() for pull in _pulls(repository).filter(ended_at__gte=since)]

    def pull(self, repository: RepositoryRef, number: int) -> PullFacts:
        return _pull(repository, number).as_facts()

    def diff(self, repository: RepositoryRef, pull: PullFacts) -> Diff:
        revision = _pull(repository, pull.number).current
        return Diff(files_with_lines([revision])[0], revision.commit_infos)

    def closing_references(self, repository: RepositoryRef, pull: PullFacts) -> list[TicketRef]:
        tickets = _pull(repository, pull.number).tickets.filter(is_closing=True)
        return [TicketRef(repository.path, ticket.number) for ticket in tickets if ticket.number]

    def ticket(self, repository: RepositoryRef, number: int) -> TicketFacts:
        held = Ticket.objects.filter(repository=_held(repository), number=number, is_read=True)
        ticket = held.first()
        if ticket is None:
            raise NotFound(f"The sample forge has no ticket {number}.")
        return TicketFacts(ticket.title, ticket.body)

    def issues(self, repository: RepositoryRef, *, since: datetime) -> dict[int, TicketFacts]:
        filed = FollowUp.objects.filter(repository=_held(repository))
        return {each.number: TicketFacts(each.title, each.body) for each in filed if each.number}

    def create_issue(self, repository: RepositoryRef, title: str, body: str) -> int:
        held = _held(repository)
        numbered = (held.pulls, Ticket.objects.filter(repository=held), FollowUp.objects)
        return 1 + max(each.aggregate(last=Max("number"))["last"] or 0 for each in numbered)

    def branch_head(self, repository: RepositoryRef, branch: str) -> str:
        return MAIN_SHA

    def commits_from(self, repository: RepositoryRef, sha: str) -> Iterator[BranchCommit]:
        """Nobody pushes to the sample's default branch."""
        return iter(())

    def file(self, repository: RepositoryRef, sha: str, path: str) -> FileContent | None:
        return FILES.get(path)

    def download_archive(
        self, repository: RepositoryRef, sha: str, into: IO[bytes], *, most_bytes: int
    ) -> None:
        raise NotFound("The sample forge keeps no files.")

    def merge_base(self, repository: RepositoryRef, pull: PullFacts) -> str:
        return MAIN_SHA

    def commit_report(self, repository: RepositoryRef, sha: str) -> CommitReport:
        commit = _commit(repository, sha)
        runs = (Run(**{**run, "state": RunState(run["state"])}) for run in commit.runs)
        return CommitReport(tuple(runs), commit.shown_status)

    def gate_status(self, repository: RepositoryRef, sha: str) -> GateStatus | None:
        return _commit(repository, sha).shown_status

    def post_gate_status(self, repository: RepositoryRef, sha: str, status: GateStatus) -> None:
        """Nothing to do: the posting job stores the status, and this forge reads it from there."""

    def deployments(self, repository: RepositoryRef, sha: str) -> list[Deployment]:
        """The sample's CI announces its environments itself."""
        return []

    def comments(self, repository: RepositoryRef, number: int) -> list[Comment]:
        """Nobody but ReviewHub comments here."""
        pull = _pull(repository, number)
        if not PullComment.objects.filter(pull=pull, external_id__isnull=False).exists():
            return []
        return [Comment(pull.pk, LOGIN, True, comment_text(summary_of(pull)), pull.updated_at)]

    def create_comment(self, repository: RepositoryRef, number: int, body: str) -> Comment:
        return Comment(_pull(repository, number).pk, LOGIN, True, body, clock.now())

    def edit_comment(self, repository: RepositoryRef, comment_id: int, body: str) -> None:
        """This forge shows the comment as the pull now stands."""

    def own_login(self, repository: RepositoryRef, sha: str) -> str:
        return LOGIN


def _repositories() -> QuerySet[Repository]:
    return Repository.objects.filter(connection__kind=ForgeKind.SAMPLE)


def _facts(repository: Repository | None) -> RepositoryFacts:
    if repository is None:
        raise NotFound("The sample forge has no such repository.")
    return RepositoryFacts(
        repository.external_id, repository.path, "main", is_private=True, can_post=True
    )


def _held(repository: RepositoryRef) -> Repository:
    return _repositories().get(external_id=repository.external_id)


def _pulls(repository: RepositoryRef) -> QuerySet[Pull]:
    return _held(repository).pulls.select_related("revision")


def _pull(repository: RepositoryRef, number: int) -> Pull:
    if pull := _pulls(repository).filter(number=number).first():
        return pull
    raise NotFound(f"The sample forge has no pull {number}.")


def _commit(repository: RepositoryRef, sha: str) -> Commit:
    if commit := _held(repository).commits.filter(sha=sha).first():
        return commit
    raise NotFound(f"The sample forge has no commit {sha}.")
